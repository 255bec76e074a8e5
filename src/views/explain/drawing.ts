// A machine drawn for the terminal, and in Mermaid.
import chalk from "chalk";
import { flowchart, label, type Shade, shaded } from "../../text/mermaid.ts";
import { joinLines, present } from "../../text/phrases.ts";
import { phaseMark } from "../phase-states.ts";
import { wrapped } from "../terminal.ts";
import type { Explanation } from "./explanation.ts";
import { REFUSED, type Stage, START } from "./outline.ts";

const LABEL_WIDTH = 9;
const NOTES: Partial<Record<string, string>> = { open: "here", halted: "halted here", refused: "refused here" };
const SHADES: Partial<Record<string, Shade>> = { done: "good", refused: "bad", open: "warn", halted: "warn" };

export function explanationText(explanation: Explanation, width: number): string {
  const { machine, machines, stages, position, resumable } = explanation;
  const where = position && `${position.runId ? `Run ${position.runId}` : "This project"}: ${position.status}`;
  const drawn = stages.filter(({ key }) => key !== REFUSED);
  const isApart = ({ group }: Stage, other?: Stage): boolean => group !== undefined && group !== other?.group;
  const notes = present(
    resumable && "A run can halt in any phase, and resume there or be abandoned. Paths are below the evidence folder.",
    `Other machines: ${machines.filter((name) => name !== machine).join(", ")}.`,
  );
  const body = drawn.map((stage, index) => [
    isApart(stage, drawn[index - 1]) && chalk.dim("├─┐ at the same time"),
    stageLines(explanation, stage, drawn.slice(index + 1), width),
    isApart(stage, drawn[index + 1]) && chalk.dim("├─┘"),
  ]);
  return [
    joinLines(chalk.bold(`The ${machine} machine`), where),
    joinLines(`${chalk.dim("┬")} Start`, details("│  ", "goes to", waysOn(explanation, START, drawn), width), body),
    joinLines(notes.map((note) => wrapped(note, width))),
  ].join("\n\n");
}

function stageLines(explanation: Explanation, stage: Stage, later: Stage[], width: number): string[] {
  const state = explanation.position?.states[stage.key];
  const note = NOTES[state ?? ""];
  const mark = state === undefined || state === "pending" ? "○" : phaseMark(state);
  const indent = stage.group === undefined ? "" : "│ ";
  const rail = `${indent}${later.length > 0 ? "│" : " "}  `;
  const refusals = explanation.edges.filter(({ from, to }) => from === stage.key && to === REFUSED);
  const conditions = refusals.map(({ when }) => (when ? `if ${when}` : "otherwise"));
  const onward = later.filter(({ group }) => group === undefined || group !== stage.group);
  return [
    `${chalk.dim(indent)}${mark} ${chalk.bold(nameOf(stage))}${note ? chalk.cyan(`  ◀ ${note}`) : ""}`,
    ...details(rail, "roles", present(stage.roles.join(", ")), width),
    ...details(rail, "writes", stage.artifacts, width),
    ...details(rail, "refuses", conditions, width),
    ...details(rail, "goes to", waysOn(explanation, stage.key, onward), width),
  ];
}

/** Nothing where the only way on is to what is drawn next, which the rail shows. */
function waysOn({ edges, stages }: Explanation, key: string, later: Stage[]): string[] {
  const [next] = later;
  const nearest = later.filter((stage) => stage === next || (stage.group !== undefined && stage.group === next?.group));
  return edges
    .filter(({ from, to }) => from === key && to !== REFUSED)
    .filter(({ to, when }) => when !== undefined || !nearest.some((stage) => stage.key === to))
    .flatMap(({ to, when }) =>
      stages.filter((stage) => stage.key === to).map((stage) => nameOf(stage) + (when ? ` (${when})` : "")),
    );
}

function nameOf({ number, title }: Stage): string {
  return number === undefined ? title : `${number} ${title}`;
}

function details(rail: string, label: string, values: string[], width: number): string[] {
  return values
    .flatMap((value) => wrapped(value, width - rail.length - LABEL_WIDTH))
    .map((line, index) => chalk.dim(rail + (index === 0 ? label : "").padEnd(LABEL_WIDTH)) + line);
}

export function explanationDiagram({ stages, edges, position }: Explanation): string {
  // A bare key could be one of Mermaid's own words, such as `end`.
  const id = (key: string): string => `s_${key.replace(/\W/g, "_")}`;
  const nodes = stages.map((stage) => {
    const state = position?.states[stage.key] ?? "pending";
    const note = state === "pending" || stage.final ? "" : `(${state === "open" ? "here" : state})`;
    const text = label(`${nameOf(stage)} ${note}`.trim(), stage.roles.join(", "), ...stage.artifacts);
    return shaded(id(stage.key) + (stage.final ? `([${text}])` : `[${text}]`), SHADES[state]);
  });
  const arrows = edges.map(
    ({ from, to, when }) => `${id(from)} ${to === REFUSED ? "-.->" : "-->"}${when ? `|${label(when)}|` : ""} ${id(to)}`,
  );
  return flowchart("TD", [`${id(START)}([${label("Start")}])`, ...nodes, ...arrows]);
}
