import { stripVTControlCharacters } from "node:util";
import chalk from "chalk";
import type { Gap } from "../../machines/forge/records.ts";
import type { Report } from "../../machines/schemas/report.ts";
import type { ForgeState } from "../evidence/current-run.ts";
import { PROOF_SUFFIX } from "../evidence/run-ids.ts";
import type { BranchVerification } from "../gate/branch/verify-branch.ts";
import { remedyFor } from "../gate/refusal-text.ts";
import type { Verification } from "../gate/verify.ts";
import { clipped, few, joinLines, listed, present, type Texts } from "../text/phrases.ts";
import { type Caveat, caveatsOf, judgedBy, remarksOf } from "./caveats.ts";
import { checkGroupsOf } from "./check-groups.ts";
import { gapsAsObjections, type Objection, objectionsOf } from "./objections.ts";
import { passedOf } from "./panels.ts";
import { Sources } from "./report/sources.ts";
import { hanging, printable, printableLine, screenWidth, shortCitation, spent, statusWord } from "./terminal.ts";

const MOST_IN_SHORT = 5;
const LONGEST_LINE = 300;
const MOST_LISTED = 10;
const MOST_COMMAND_LINES = 20;

/** The report for a reader in a terminal: a citation into a patch names the changed file and its lines. */
export function withFileCitations(report: Report, run: ForgeState): Report {
  const sources = new Sources(run);
  const named = <T extends { citation: string }>(item: T): T =>
    item.citation.includes(".patch:") ? { ...item, citation: sources.label(item.citation) } : item;
  const { refusal, findings, unchecked } = report;
  return {
    ...report,
    findings: findings.map(named),
    unchecked: unchecked.map(named),
    refusal: refusal && { ...refusal, blockers: refusal.blockers.map(named) },
  };
}

/** The last lines of a command that drove a run: what stands in the way, the verdict, the evidence, the next command. */
export function verdictText(report: Report, evidence: string, notes: string[]): string {
  const { title, overall, refusal, msc, attempt, usage, next } = report;
  const passed = overall === "COMPLETE" && msc.length > 0 && `${passedOf(msc)} criteria passed`;
  const headline = listed(
    refusal && `at ${refusal.phase}`,
    passed,
    attempt > 1 && `attempt ${attempt}`,
    spent(usage.total),
  );
  return joinLines(
    `\n${chalk.bold(line(title))}`,
    outcomeLines(report).map((text) => (process.stdout.isTTY ? hanging(text, screenWidth()) : text)),
    notes.map(printable),
    `${statusWord(overall)}  ${headline}`,
    `Evidence: ${printableLine(evidence)}${evidence.endsWith(PROOF_SUFFIX) ? " (commit it with the work)" : ""}`,
    `Next: ${chalk.bold(next)}`,
  );
}

/** The verdict in a few lines without colour, for the end of a turn. */
export function shortVerdict(report: Report): string {
  const lines = [`${report.overall}  ${line(report.title)}`, ...outcomeLines(report, MOST_IN_SHORT)];
  return stripVTControlCharacters([...lines, `Cost: ${spent(report.usage.total)}.`].join("\n"));
}

/** What a run has shown, or what stopped it, and how far to trust that. Every screen says it in these words. */
export function outcomeLines(report: Report, most = MOST_LISTED): string[] {
  const { overall, refusal, halt = [] } = report;
  const shown = refusal
    ? [printableLine(refusal.summary), objectionLines(report), remedyFor(refusal, report)]
    : passedLines(report, most);
  const remarks = [caveatsOf(report), remarksOf(report)].map((all) => indented(all.map(remarkText), most));
  return present(shown, halt.map(printable), overall === "COMPLETE" && judgedBy(report), remarks);
}

function line(text: string): string {
  return clipped(printableLine(text), LONGEST_LINE);
}

function indented(lines: string[], most = MOST_LISTED): string[] {
  return few(lines, most).map((text) => `  ${text}`);
}

/** The claims of the criteria that passed, and a count of the other checks. */
function passedLines(report: Report, most: number): Texts {
  const claims = report.msc
    .filter(({ status }) => status === "PASS")
    .map(({ claim }) => `${chalk.green("✓")} ${line(claim)}`);
  const others = checkGroupsOf(report).filter(({ id }) => id !== "criteria");
  const counts = others.map(({ title, tally }) => `${title}: ${tally}.`);
  return [indented(claims, most), counts.length > 0 && `  ${counts.join(" ")}`];
}

function remarkText({ label, text, citation }: Caveat): string {
  return `${chalk.yellow("!")} ${label}: ${line(text)}${citation ? ` (${line(shortCitation(citation))})` : ""}`;
}

export function verificationText(verification: Verification): string {
  const { status, summary, runId, assurance, gaps, changed = [], next } = verification;
  return joinLines(
    gapLines(gaps),
    changedLines(changed),
    `${statusWord(status)}  ${printable(summary)}`,
    runId && `Run ${runId}, assurance ${assurance}`,
    next && `Next: ${chalk.bold(next)}`,
  );
}

export function changedLines(paths: readonly string[]): string[] {
  return indented(paths.map((path) => `changed since: ${printableLine(path)}`));
}

export function gapLines(gaps: readonly Gap[]): string[] {
  return indented(gapsAsObjections(gaps).map(objectionText));
}

export function objectionLines(report: Report): string[] {
  return indented(objectionsOf(report).map(objectionText));
}

function objectionText({ subject, text, citation, command }: Objection): string {
  const script = printable(command ?? "").split("\n");
  // Part of a script could do harm. The cited capture has all of it.
  const isShown = command && script.length <= MOST_COMMAND_LINES && command.length <= 5 * LONGEST_LINE;
  // An indent would spoil a pasted script's here-documents and Python.
  const indent = script.at(-1) === ")" ? "" : "      ";
  return present(
    `${chalk.red("✗")} ${line(subject)}: ${clipped(printableLine(text), 2 * LONGEST_LINE)}`,
    isShown && ["To see it:", ...script.map((row) => indent + chalk.cyan(row))].join("\n"),
    !text.includes(citation) && chalk.dim(printableLine(citation)),
  ).join("\n    ");
}

/** Each task of the branch with its verdict, every file that stands in the way, and the verdict on the branch. */
export function branchText({ ok, tasks, gaps, status, summary, next }: BranchVerification): string {
  const ofTasks = tasks.map(({ task: title, runId, status: own, gaps: faults }) => [
    `${statusWord(own)}  ${printableLine(title)} ${chalk.dim(`(${runId})`)}`,
    gapLines(faults),
  ]);
  const files = gaps.map((gap) => gapLines([gap]));
  return joinLines(
    tasks.length > 0 && `${joinLines(ofTasks)}\n`,
    files,
    verificationText({ ok, status, summary, next, gaps: [] }),
  );
}
