import chalk from "chalk";
import { phaseMark } from "../phase-states.ts";
import { wrapped } from "../terminal.ts";
import type { Explanation } from "./explanation.ts";
import { type Edge, REFUSED, START, type Stage } from "./outline.ts";

const LABEL_WIDTH = 9;
const NOTES: Partial<Record<string, string>> = { open: "here", halted: "halted here", refused: "refused here" };

export function explanationText(explanation: Explanation, width: number): string {
  const { machine, machines, stages, position, resumable } = explanation;
  const where = position && `${position.runId ? `Run ${position.runId}` : "This project"}: ${position.status}`;
  const drawn = stages.filter(({ key }) => key !== REFUSED);
  const notes = [
    resumable && "A run can halt in any phase, and resume there or be abandoned. Paths are below the evidence folder.",
    `Other machines: ${machines.filter((name) => name !== machine).join(", ")}.`,
  ];
  return [
    chalk.bold(`The ${machine} machine`),
    ...(where ? [where] : []),
    "",
    `${chalk.dim("┬")} Start`,
    ...details("│  ", "goes to", waysOn(explanation, START, drawn), width),
    ...drawn.flatMap((stage, index) => [
      ...(stage.group !== undefined && stage.group !== drawn[index - 1]?.group
        ? [chalk.dim("├─┐ at the same time")]
        : []),
      ...stageLines(explanation, stage, drawn.slice(index + 1), width),
      ...(stage.group !== undefined && stage.group !== drawn[index + 1]?.group ? [chalk.dim("├─┘")] : []),
    ]),
    "",
    ...notes.flatMap((note) => (note ? wrapped(note, width) : [])),
  ].join("\n");
}

function stageLines(explanation: Explanation, stage: Stage, later: Stage[], width: number): string[] {
  const state = explanation.position?.states[stage.key];
  const note = NOTES[state ?? ""];
  const mark = state === undefined || state === "pending" ? "○" : phaseMark(state);
  const indent = stage.group === undefined ? "" : "│ ";
  const rail = `${indent}${later.length > 0 ? "│" : " "}  `;
  const refusals = explanation.edges.filter(({ from, to }) => from === stage.key && to === REFUSED);
  const onward = later.filter(({ group }) => group === undefined || group !== stage.group);
  return [
    `${chalk.dim(indent)}${mark} ${chalk.bold(nameOf(stage))}${note ? chalk.cyan(`  ◀ ${note}`) : ""}`,
    ...details(rail, "roles", stage.roles.length > 0 ? [stage.roles.join(", ")] : [], width),
    ...details(rail, "writes", stage.artifacts, width),
    ...details(
      rail,
      "refuses",
      refusals.map(({ when }) => (when ? `if ${when}` : "otherwise")),
      width,
    ),
    ...details(rail, "goes to", waysOn(explanation, stage.key, onward), width),
  ];
}

/** Nothing where the only way on is to what is drawn next, which the rail shows. */
function waysOn({ edges, stages }: Explanation, key: string, later: Stage[]): string[] {
  const [next] = later;
  const isNext = ({ to, when }: Edge): boolean =>
    when === undefined &&
    later.some(
      (stage) => stage.key === to && (stage === next || (stage.group !== undefined && stage.group === next?.group)),
    );
  return edges
    .filter((edge) => edge.from === key && edge.to !== REFUSED && !isNext(edge))
    .flatMap(({ to, when }) =>
      stages.filter((stage) => stage.key === to).map((stage) => nameOf(stage) + (when ? ` (${when})` : "")),
    );
}

export function nameOf({ number, title }: Stage): string {
  return number === undefined ? title : `${number} ${title}`;
}

function details(rail: string, label: string, values: string[], width: number): string[] {
  return values
    .flatMap((value) => wrapped(value, width - rail.length - LABEL_WIDTH))
    .map((line, index) => chalk.dim(rail + (index === 0 ? label : "").padEnd(LABEL_WIDTH)) + line);
}
