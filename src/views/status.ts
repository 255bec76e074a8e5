import chalk from "chalk";
import type { Report } from "../../machines/schemas/report.ts";
import { type Holder, liveHolder } from "../project/holder.ts";
import { redactDeep } from "../evidence/redaction.ts";
import { runFacts } from "../gate/facts.ts";
import type { Project } from "../project/project.ts";
import { type CheckGroup, checkGroupsOf } from "./check-groups.ts";
import { objectionsOf } from "./objections.ts";
import { passedOf } from "./panels.ts";
import { type PhaseState, phaseStates } from "./phase-states.ts";
import { type Standing, standingOf } from "./standing.ts";
import { clipped, counted, few, fittedTo, listed, printableLine, shortCitation, wrapped } from "./terminal.ts";
import { type Caveat, caveatsOf, costOf, judgedBy, remarksOf, whereAndWhen } from "./caveats.ts";
import { statusWord } from "./verdict.ts";

const LABEL_WIDTH = 16;
const MOST_LISTED = 5;
const MOST_SUMMARY = 500;

export interface ProjectStatus extends Standing {
  /** The process that is driving a run here right now. */
  holder?: Holder;
  phases: Pick<PhaseState, "key" | "number" | "title" | "state">[];
  /** As the journal has it, whatever has happened since. */
  report?: Report;
}

type Row = [label: string, lines: string[]];

export async function readStatus(project: Project): Promise<ProjectStatus> {
  const { standing, run } = await standingOf(project);
  const holder = liveHolder(project);
  if (!run) return { ...standing, holder, phases: [] };
  const phases = phaseStates(run).map(({ key, number, title, state }) => ({ key, number, title, state }));
  const status = { ...standing, holder, phases, report: redactDeep(runFacts(run).report) };
  return run.status === "IN_PROGRESS"
    ? { ...status, ...whileUnfinished(holder, run.context.settings.options.session) }
    : status;
}

function whileUnfinished(holder: Holder | undefined, session: string | undefined): Partial<ProjectStatus> {
  if (holder) {
    return { summary: `\`crucible ${holder.command}\` is running as process ${holder.pid}.`, next: "crucible status" };
  }
  return {
    summary: session ? "An agent's session owns this run." : "It has no verdict, and nothing is driving it.",
  };
}

/** One line, for a status bar. */
export function shortStatus(status: ProjectStatus): string {
  const { report, changed = [] } = status;
  const detail = listed(
    report && status.ok && `${passedOf(report.msc)} criteria`,
    position(status) && `at ${position(status)}`,
    changed.length > 0 && `${counted(changed.length, "file")} changed`,
  );
  return `${statusWord(status.status)} ${detail}`.trimEnd();
}

export function statusText(status: ProjectStatus, width: number): string {
  const { summary, report, next } = status;
  const room = width - LABEL_WIDTH;
  const rows = report ? runRows(status, report, room) : [];
  const said = wrapped(clipped(printableLine(summary), MOST_SUMMARY), room);
  const indent = `\n${" ".repeat(LABEL_WIDTH)}`;
  return [
    statusWord(status.status) + " ".repeat(LABEL_WIDTH - status.status.length) + said.join(indent),
    ...rows
      .filter(([, lines]) => lines.length > 0)
      .map(([label, lines]) => chalk.dim(label.padEnd(LABEL_WIDTH)) + lines.join(indent)),
    `Next: ${chalk.bold(next ?? "crucible report")}`,
  ].join("\n");
}

function runRows(status: ProjectStatus, report: Report, room: number): Row[] {
  const { runId, title, attempt } = report;
  const line = (text: string, taken = 0): string => fittedTo(room - taken, printableLine(text));
  const marked = (mark: string, texts: string[]): string[] =>
    few(texts, MOST_LISTED).flatMap((text, index) =>
      wrapped(fittedTo(3 * room, printableLine(text)), room - 2).map(
        (part, row) => `${row === 0 && index < MOST_LISTED ? mark : " "} ${part}`,
      ),
    );
  const noted = (remarks: Caveat[]): string[] =>
    marked(
      chalk.yellow("!"),
      remarks.map(({ label, text }) => `${label}: ${text}`),
    );
  const groups = checkGroupsOf(report);
  return [
    ["Task", wrapped(printableLine(title), room).map((text) => line(text))],
    ["Phase", position(status) ? wrapped(position(status), room) : []],
    ["Code", freshnessLines(status).map((text) => line(text))],
    ["Problems", marked(chalk.red("✗"), problemsOf(status, report, groups))],
    ["Caveats", noted(caveatsOf(report))],
    ...groups.map((group): Row => [group.title, checkLines(group, line, marked)]),
    ["Review", wrapped(judgedBy(report), room)],
    ["Also", noted(remarksOf(report))],
    ["Run", wrapped(printableLine(listed(runId, attempt > 1 && `attempt ${attempt}`, whereAndWhen(report))), room)],
    ["Cost", wrapped(costOf(report), room)],
  ];
}

function position({ phases }: ProjectStatus): string {
  const here = phases.filter(({ state }) => ["open", "halted", "refused"].includes(state));
  return here.map(({ title }) => title.toLowerCase()).join(", ");
}

function freshnessLines({ fresh, changed = [] }: ProjectStatus): string[] {
  if (fresh === undefined) return [];
  if (fresh) return ["unchanged since it was judged"];
  if (changed.length === 0) return ["changed since; the judged tree is not here to compare with"];
  return [`${counted(changed.length, "file")} changed since it was judged:`, ...few(changed, MOST_LISTED)];
}

/** A check that failed is in its own row. */
function problemsOf({ gaps, altered }: ProjectStatus, report: Report, groups: CheckGroup[]): string[] {
  const failed = new Set(
    groups.flatMap(({ checks }) => checks.filter(({ status }) => status === "FAIL").map(({ id }) => id)),
  );
  const others = gaps.filter(({ id }) => id !== "artifact" && !failed.has(id));
  return [
    ...altered.map(({ citation }) => `altered or missing: ${shortCitation(citation)}`),
    ...objectionsOf({ gaps: others, blockers: report.refusal?.blockers ?? [] }, report).map(
      ({ subject, text }) => `${subject}: ${text}`,
    ),
  ];
}

/** The claims of the criteria, and of other checks only those that failed. */
function checkLines(
  { id: group, tally, checks }: CheckGroup,
  line: (text: string, taken: number) => string,
  marked: (mark: string, texts: string[]) => string[],
): string[] {
  const failed = checks.flatMap(({ claim, status, notes }) => (status === "FAIL" ? [`${claim}: ${notes[0]}`] : []));
  const others = checks
    .filter(({ status }) => group === "criteria" && status !== "FAIL")
    .map(({ claim, status }) => `${status === "PASS" ? chalk.green("✓") : chalk.dim("·")} ${line(claim, 2)}`);
  return [tally, ...marked(chalk.red("✗"), failed), ...few(others, MOST_LISTED)];
}
