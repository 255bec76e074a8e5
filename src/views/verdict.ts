import chalk from "chalk";
import type { Gap, Refusal } from "../../machines/forge/records.ts";
import type { Report } from "../../machines/schemas/report.ts";
import type { ForgeState } from "../evidence/current-run.ts";
import { PROOF_SUFFIX } from "../evidence/run-ids.ts";
import { remedyFor } from "../gate/refusal-text.ts";
import type { Verification } from "../gate/verify.ts";
import { minorFindingsOf, objectionsOf } from "./objections.ts";
import { passedOf } from "./panels.ts";
import { Sources } from "./report/sources.ts";
import { clipped, counted, dollars, few, listed, printable, printableLine, shortCitation, toneOf } from "./terminal.ts";
import { caveatsOf, judgedBy } from "./caveats.ts";

const MOST_IN_SHORT = 5;
const LONGEST_LINE = 300;
const MOST_LISTED = 10;
const COLOURS = { good: "green", bad: "red", warn: "yellow" } as const;

export function statusWord(status: string): string {
  return chalk[COLOURS[toneOf(status)]].bold(status);
}

/** The report for a reader in a terminal: a citation into a patch names the changed file and its lines. */
export function withFileCitations(report: Report, run: ForgeState): Report {
  const sources = new Sources(run, []);
  const named = <T extends { citation: string }>(item: T): T =>
    item.citation.includes(".patch:") ? { ...item, citation: sources.label(item.citation) } : item;
  const { refusal, findings } = report;
  return {
    ...report,
    findings: findings.map(named),
    refusal: refusal && { ...refusal, blockers: refusal.blockers.map(named) },
  };
}

/** The last lines of a command that drove a run: what stands in the way, the verdict, the evidence, the next command. */
export function verdictText(report: Report, evidence: string, notes: string[]): string {
  const { overall, refusal, halt = [] } = report;
  return [
    "",
    `Task: ${line(report.task)}`,
    ...(overall === "COMPLETE" ? [...claimLines(report, MOST_LISTED, chalk.green("✓")), judgedBy(report)] : []),
    ...(refusal ? refusalLines(refusal, report) : []),
    ...halt.map(printable),
    ...remarkLines(report, MOST_LISTED, chalk.yellow("!")),
    ...notes.map(printable),
    `${statusWord(overall)}  ${headline(report)}`,
    `Evidence: ${printableLine(evidence)}${evidence.endsWith(PROOF_SUFFIX) ? " (commit it with the work)" : ""}`,
    `Next: ${chalk.bold(report.next)}`,
  ].join("\n");
}

/** The verdict in a few lines without colour, for the end of a turn. */
export function shortVerdict(report: Report): string {
  const { overall, refusal, halt = [] } = report;
  const against = refusal
    ? objectionsOf(refusal, report).map(({ subject, text }) => `✗ ${line(`${subject}: ${text}`)}`)
    : [];
  return [
    `${overall}  ${line(report.task)}`,
    ...(overall === "COMPLETE" ? claimLines(report, MOST_IN_SHORT, "✓") : []),
    ...[...(refusal ? [refusal.summary] : []), ...halt].map(line),
    ...indented(against, MOST_IN_SHORT),
    ...remarkLines(report, MOST_IN_SHORT, "!"),
    `${overall === "COMPLETE" ? `${judgedBy(report)} ` : ""}Cost: ${spent(report)}.`,
  ].join("\n");
}

function line(text: string): string {
  return clipped(printableLine(text), LONGEST_LINE);
}

function indented(lines: string[], most: number): string[] {
  return few(lines, most).map((text) => `  ${text}`);
}

function claimLines({ msc }: Report, most: number, mark: string): string[] {
  return indented(
    msc.map(({ claim }) => `${mark} ${line(claim)}`),
    most,
  );
}

/** The caveats, and the findings that did not refuse the work. */
function remarkLines(report: Report, most: number, mark: string): string[] {
  const caveats = caveatsOf(report).map(({ label, text }) => `${mark} ${label}: ${line(text)}`);
  const findings = minorFindingsOf(report).map(
    ({ subject, text, citation }) =>
      `${mark} ${subject}: ${line(text)}${citation && ` (${line(shortCitation(citation))})`}`,
  );
  return [...indented(caveats, most), ...indented(findings, most)];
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
  return indented(
    gaps.map(({ id, reason, citation }) => finding(id, reason, citation)),
    MOST_LISTED,
  );
}

function refusalLines(refusal: Refusal, report: Report): string[] {
  const objections = objectionsOf(refusal, report).map(({ subject, text, citation }) =>
    finding(subject, text, citation),
  );
  return [printableLine(refusal.summary), ...indented(objections, 2 * MOST_LISTED), remedyFor(refusal, report)];
}

function finding(subject: string, reason: string, citation: string): string {
  const where = citation && !reason.includes(citation) ? `\n    ${chalk.dim(printableLine(citation))}` : "";
  return `${chalk.red("✗")} ${printableLine(subject)}: ${printableLine(reason)}${where}`;
}

function headline(report: Report): string {
  const { overall, refusal, msc, assurance, attempt } = report;
  return listed(
    refusal && `at ${refusal.phase}`,
    overall === "COMPLETE" && listed(msc.length > 0 && `${passedOf(msc)} criteria passed`, `assurance ${assurance}`),
    attempt > 1 && `attempt ${attempt}`,
    spent(report),
  );
}

function spent({ usage: { total } }: Report): string {
  return listed(counted(total.calls, "agent call"), total.costUsd > 0 && dollars(total.costUsd));
}
