import chalk from "chalk";
import type { Report } from "../../machines/schemas/report.ts";
import { dissents } from "../../machines/tallies.ts";
import { type Holder, liveHolder } from "../project/holder.ts";
import { redactDeep } from "../evidence/redaction.ts";
import { buildReport } from "../gate/report.ts";
import type { Project } from "../project/project.ts";
import { assuranceLabel, type PanelResult, panelsOf, passedOf, whoSat } from "./panels.ts";
import { type PhaseState, phaseStates } from "./phase-states.ts";
import { type Standing, standingOf } from "./standing.ts";
import { clipped, counted, dollars, duration, few, listed, printableLine, shortCitation, wrapped } from "./terminal.ts";
import { statusWord } from "./verdict.ts";

const LABEL_WIDTH = 13;
const MOST_LISTED = 5;
const MOST_SUMMARY = 500;

export interface Status extends Standing {
  /** The process that is driving a run here right now. */
  holder?: Holder;
  phases: Pick<PhaseState, "key" | "number" | "title" | "state">[];
  /** As the journal has it, whatever has happened since. */
  report?: Report;
}

type Row = [label: string, lines: string[]];

export async function readStatus(project: Project): Promise<Status> {
  const { standing, run } = await standingOf(project);
  const holder = liveHolder(project);
  if (!run) return { ...standing, holder, phases: [] };
  const phases = phaseStates(run).map(({ key, number, title, state }) => ({ key, number, title, state }));
  const status = { ...standing, holder, phases, report: redactDeep(buildReport(run)) };
  return run.status === "IN_PROGRESS"
    ? { ...status, ...whileUnfinished(holder, run.context.settings.options.session) }
    : status;
}

function whileUnfinished(holder: Holder | undefined, session: string | undefined): Partial<Status> {
  if (holder) {
    return { summary: `\`crucible ${holder.command}\` is running as process ${holder.pid}.`, next: "crucible status" };
  }
  return {
    summary: session ? "A Claude Code session owns this run." : "It has no verdict, and nothing is driving it.",
  };
}

/** One line, for a status bar. */
export function shortStatus(status: Status): string {
  const { report, changed = [] } = status;
  const detail = listed(
    report && status.ok && `${passedOf(report.msc)} criteria, ${report.assurance}`,
    position(status) && `at ${position(status)}`,
    changed.length > 0 && `${counted(changed.length, "file")} changed`,
  );
  return `${statusWord(status.status)} ${detail}`.trimEnd();
}

export function statusText(status: Status, width: number): string {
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

function runRows(status: Status, report: Report, room: number): Row[] {
  const { runId, task, attempt, probes, usage } = report;
  const line = (text: string, taken = 0): string => clipped(printableLine(text), room - taken);
  const problems = problemsOf(status, report).map((problem) => `${chalk.red("✗")} ${line(problem, 2)}`);
  const cost = listed(
    counted(usage.total.calls, "agent call"),
    usage.total.costUsd > 0 && dollars(usage.total.costUsd),
    duration(usage.total.ms),
    usage.earlierAttemptsCostUsd > 0 && `${dollars(usage.earlierAttemptsCostUsd)} in earlier attempts`,
  );
  return [
    ["Task", [line(task)]],
    ["Run", wrapped(`${runId}, attempt ${attempt}, assurance ${assuranceLabel(report)}`, room)],
    ["Phase", position(status) ? wrapped(position(status), room) : []],
    ["Code", freshnessLines(status).map((text) => line(text))],
    ["Problems", few(problems, 3)],
    ["Criteria", criteriaLines(report.msc, (text) => line(text, 2))],
    ["Probes", probes.length > 0 ? [`${passedOf(probes)} passed`] : []],
    ...panelsOf(report).map((panel): Row => [panel.title, voteLines(panel, room)]),
    ["Cost", wrapped(cost, room)],
  ];
}

function position({ phases }: Status): string {
  const here = phases.filter(({ state }) => ["open", "halted", "refused"].includes(state));
  return here.map(({ title }) => title.toLowerCase()).join(", ");
}

function freshnessLines({ fresh, changed = [] }: Status): string[] {
  if (fresh === undefined) return [];
  if (fresh) return ["unchanged since it was judged"];
  if (changed.length === 0) return ["changed since; the judged tree is not here to compare with"];
  return [`${counted(changed.length, "file")} changed since it was judged:`, ...few(changed, MOST_LISTED)];
}

/** Failing criteria have their own row. */
function problemsOf({ gaps, altered }: Status, { msc, refusal }: Report): string[] {
  const others = refusal?.cause === "criteria" ? gaps.filter((gap) => !msc.some(({ id }) => id === gap.id)) : gaps;
  return [
    ...altered.map(({ citation }) => `altered or missing: ${shortCitation(citation)}`),
    ...others.filter(({ id }) => id !== "artifact").map(({ id, reason }) => `${id}: ${reason}`),
    ...(refusal?.blockers ?? []).map(({ role, summary }) => `${role}: ${summary}`),
  ];
}

function criteriaLines(criteria: Report["msc"], line: (text: string) => string): string[] {
  if (criteria.length === 0) return ["no plan yet"];
  const failedFirst = criteria.toSorted((a, b) => Number(b.status === "FAIL") - Number(a.status === "FAIL"));
  const lines = failedFirst.map(({ id, claim, status, reason }) => {
    if (status === "FAIL") return `${chalk.red("✗")} ${line(`${id} ${reason}`)}`;
    return `${status === "PASS" ? chalk.green("✓") : chalk.dim("·")} ${line(`${id} ${claim}`)}`;
  });
  const hasRun = criteria.some(({ citations }) => citations.length > 0);
  return [hasRun ? `${passedOf(criteria)} passed` : `${criteria.length}, not run`, ...few(lines, MOST_LISTED)];
}

function voteLines({ panel, decision, votes, holds }: PanelResult, room: number): string[] {
  if (holds === undefined) return [chalk.dim(decision)];
  const against = votes.filter((vote) => dissents(panel, vote)).map(({ role }) => role);
  const tally = `${votes.length - against.length} of ${votes.length} in favour (${whoSat(votes)})`;
  return wrapped(listed(decision, tally, against.length > 0 && `not ${against.join(" or ")}`), room);
}
