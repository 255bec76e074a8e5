import chalk from "chalk";
import type { Gap, Refusal } from "../../machines/forge/records.ts";
import type { Report } from "../../machines/schemas/report.ts";
import { bySeverity } from "../../machines/schemas/verdict.ts";
import { REMEDIES } from "../gate/refusal-text.ts";
import type { Verification } from "../gate/verify.ts";
import { counted, dollars, few, listed, printable, printableLine, toneOf } from "./terminal.ts";

const MOST_LISTED = 10;
const COLOURS = { good: "green", bad: "red", warn: "yellow" } as const;

export function statusWord(status: string): string {
  return chalk[COLOURS[toneOf(status)]].bold(status);
}

/** The last lines of a command that drove a run: what stands in the way, the verdict, the evidence, the next command. */
export function verdictText(report: Report, evidence: string, notes: string[]): string {
  const { overall, refusal, halt = [], leftovers, amendments } = report;
  return [
    "",
    ...(refusal ? refusalLines(refusal) : []),
    ...halt.map(printable),
    ...amendments.map(({ subject, reason }) => printableLine(`Amended: ${subject}. ${reason}`)),
    ...(leftovers.length > 0
      ? [printableLine(`Left behind by checks, and not counted as code: ${few(leftovers, MOST_LISTED).join(", ")}`)]
      : []),
    ...notes.map(printable),
    `${statusWord(overall)}  ${headline(report)}`,
    `Evidence: ${printableLine(evidence)}`,
    `Next: ${chalk.bold(report.next)}`,
  ].join("\n");
}

/** The verdict in a few plain lines, for the end of a turn. */
export function shortVerdict(report: Report): string {
  const claims = report.msc.map(({ claim, status }) => `${status === "PASS" ? "✓" : "✗"} ${printableLine(claim)}`);
  return [`${report.overall}  ${printableLine(report.task)}`, ...few(claims, MOST_LISTED), headline(report)].join("\n");
}

export function verificationText({
  status,
  summary,
  runId,
  assurance,
  gaps,
  changed = [],
  next,
}: Verification): string {
  return [
    ...gapLines(gaps),
    ...few(changed, MOST_LISTED).map((path) => `  changed since: ${printableLine(path)}`),
    `${statusWord(status)}  ${printable(summary)}`,
    ...(runId ? [`Run ${runId}, assurance ${assurance}`] : []),
    ...(next ? [`Next: ${chalk.bold(next)}`] : []),
  ].join("\n");
}

export function gapLines(gaps: readonly Gap[]): string[] {
  return few(
    gaps.map(({ id, reason, citation }) => finding(id, reason, citation)),
    MOST_LISTED,
  ).map((line) => `  ${line}`);
}

function refusalLines({ summary, gaps, blockers, cause }: Refusal): string[] {
  const cited = [...blockers]
    .sort(bySeverity)
    .map(({ role, severity, summary: what, citation }) => finding(`${role} (${severity})`, what, citation));
  return [
    printableLine(summary),
    ...gapLines(gaps),
    ...few(cited, MOST_LISTED).map((line) => `  ${line}`),
    REMEDIES[cause],
  ];
}

function finding(subject: string, reason: string, citation: string): string {
  const where = citation && !reason.includes(citation) ? `\n    ${chalk.dim(printableLine(citation))}` : "";
  return `${chalk.red("✗")} ${printableLine(subject)}: ${printableLine(reason)}${where}`;
}

function headline({ overall, refusal, msc, assurance, attempt, usage }: Report): string {
  const { calls, costUsd } = usage.total;
  return listed(
    refusal && `at ${refusal.phase}`,
    overall === "COMPLETE" && `${msc.length} of ${msc.length} criteria passed, assurance ${assurance}`,
    attempt > 1 && `attempt ${attempt}`,
    counted(calls, "agent call"),
    costUsd > 0 && dollars(costUsd),
  );
}
