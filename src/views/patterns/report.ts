// A pattern's report in words: for the terminal, and as Markdown for its evidence folder.
import chalk from "chalk";
import type { JudgedFinding, Verdict } from "../../../machines/patterns/search.ts";
import { bullets, code, document, fenced, inline, listSection, table } from "../../text/markdown.ts";
import { counted, joinLines, listed, present, type Texts } from "../../text/phrases.ts";
import type { BenchReport, FindingsReport, PatternReport } from "../../workflows/patterns/report.ts";
import { printable, printableLine, shortBackend, spent, statusWord } from "../terminal.ts";
import { sarifOf } from "./sarif.ts";

export const PATTERN_REPORT = "report.md";

const COLOURS = { confirmed: chalk.red, disputed: chalk.yellow, unverified: chalk.yellow };
const OPEN = ["confirmed", "disputed", "unverified"] as const;
const STANDINGS = [...OPEN, "refuted"] as const;

/** The last lines of a command that drove a pattern. `evidence` is the stored report, once there is one. */
export function patternText(report: PatternReport, evidence: string | undefined): string {
  const { word, tone } = outcomeOf(report);
  const blocks = report.command === "bench" ? benchLines(report) : searchLines(report);
  const ending = [
    report.warnings.map((warning) => `${chalk.yellow("!")} ${printableLine(warning)}`),
    report.reasons.map(printable),
    `${statusWord(word, tone)}  ${tallyOf(report)}`,
    evidence && `Report: ${printableLine(evidence)}`,
    report.next && `Next: ${chalk.bold(printableLine(report.next))}`,
  ];
  return `\n${present([...blocks, ending].map((lines) => joinLines(lines))).join("\n\n")}`;
}

function searchLines(report: FindingsReport): Texts[] {
  const { target, verify, refuted, setAside } = report;
  const examined = !!target.files && printableLine(`Target: ${target.label} (${counted(target.files, "file")})`);
  const dropped = [
    ...refuted.map(({ file, line, title }) => `refuted  ${file}:${line}  ${title}`),
    ...setAside.map(({ file, line, title, reason }) => `set aside  ${file}:${line}  ${title} (${reason})`),
  ];
  return [
    buildLines(report).map(printableLine),
    [examined, verify?.ok && `Verified: ${verify.summary}`],
    ...OPEN.flatMap((standing) => report[standing].map((one) => findingLines(COLOURS[standing](standing), one))),
    dropped.map((text) => chalk.dim(printableLine(text))),
  ];
}

function findingLines(standing: string, finding: JudgedFinding): Texts {
  const { file, line, severity, title, detail } = finding;
  return [
    `${standing}  ${severity}  ${printableLine(`${file}:${line}`)}  ${chalk.bold(printableLine(title))}`,
    printable(detail.trim()).replace(/^(?=.)/gm, "  "),
    findingNotes(finding).map((note) => `  ${chalk.dim(printableLine(note))}`),
  ];
}

function benchLines(report: BenchReport): Texts[] {
  if (report.proposals.length === 0) return [];
  const { text, borrowed } = finalProposal(report);
  const rows = scoreRows(report).map((row) => row.map(printableLine));
  const widthOf = (column: number): number => Math.max(...rows.map((row) => row[column]?.length ?? 0));
  const aligned = rows.map((row) => row.map((cell, column) => cell.padEnd(widthOf(column))).join("  "));
  return [printable(text.trim()), borrowed.map(printableLine), aligned.map((row) => row.trimEnd())];
}

/** What a finished pattern leaves in its evidence folder, by name. */
export function patternFiles(report: PatternReport): Record<string, string> {
  const markdown = document(`Crucible ${report.command}: ${outcomeOf(report).word}`, [
    `Run ${code(report.runId)}: ${inline(tallyOf(report))}.`,
    ...listSection("Why", report.reasons.map(inline)),
    ...listSection("Warnings", report.warnings.map(inline)),
    ...(report.task === undefined ? [] : ["## Task", verbatim(report.task)]),
    ...(report.command === "bench" ? benchBlocks(report) : findingBlocks(report)),
  ]);
  return {
    [PATTERN_REPORT]: markdown,
    "report.json": `${JSON.stringify(report, null, 2)}\n`,
    ...(report.command !== "bench" && { "findings.sarif": sarifOf(report) }),
  };
}

function findingBlocks(report: FindingsReport): string[] {
  const { target, finder, verifiers, rounds, setAside } = report;
  const roundRows = rounds.map((round, index) => [index + 1, round.new, round.repeated, round.confirmed].map(String));
  return [
    ...listSection("The build", buildLines(report).map(inline)),
    ...listSection("What was examined", [
      `Target: ${inline(target.label)}. Files: ${target.files}. Tree: ${code(target.tree ?? "")}.`,
      `Finder: ${code(finder)}`,
      `Verifiers: ${verifiers.map(code).join(", ") || "none"}`,
    ]),
    ...(report.command === "audit" ? [table(["Round", "New", "Repeated", "Confirmed"], roundRows)] : []),
    ...STANDINGS.filter((standing) => report[standing].length > 0).flatMap((standing) => [
      `## Findings that are ${standing}`,
      ...report[standing].flatMap(findingSection),
    ]),
    ...listSection(
      "Set aside",
      setAside.map(({ severity, title, detail, reason }) => inline(`${title} (${severity}; ${reason}). ${detail}`)),
    ),
  ];
}

function findingSection(finding: JudgedFinding): string[] {
  const { id, file, line, severity, title, detail } = finding;
  return [
    `### ${inline(title)}`,
    `${code(`${file}:${line}`)}, ${severity}, id ${code(id)}`,
    verbatim(finding.code),
    inline(detail),
    bullets(findingNotes(finding).map(inline)),
  ].filter(Boolean);
}

function benchBlocks(report: BenchReport): string[] {
  const [headers = [], ...rows] = scoreRows(report).map((row) => row.map(inline));
  const { text, borrowed } = finalProposal(report);
  return [
    "## Scores",
    table(headers, rows),
    "## The final proposal",
    verbatim(text),
    ...listSection("Borrowed from the runners-up", borrowed.map(inline)),
    ...report.proposals.flatMap(({ id, title, proposal, scores }) => [
      `## ${id}: ${inline(title)}`,
      verbatim(proposal),
      bullets(scores.map(({ juror, score, reason }) => `${juror} gave ${score}: ${inline(reason)}`)),
    ]),
  ];
}

function verbatim(text: string): string {
  return fenced(printable(text));
}

/** The outcome in a word or two. Only a forge or a prove says COMPLETE. */
function outcomeOf(report: PatternReport): { word: string; tone: "good" | "bad" | "warn" } {
  const { overall } = report;
  if (overall !== "COMPLETE" && overall !== "REFUSED") return { word: overall, tone: "warn" };
  if (report.command === "bench") return { word: `${report.winner} WINS`, tone: "good" };
  const { command, target, disputed, unverified, setAside, build } = report;
  const isRefused = overall === "REFUSED";
  if (command === "ship") return isRefused ? { word: "NO-GO", tone: "bad" } : { word: "GO", tone: "good" };
  if (isRefused) return { word: build ? "REFUSED" : "FINDINGS", tone: "bad" };
  if (target.files === 0) return { word: "NOTHING TO REVIEW", tone: "warn" };
  const task = build?.taskCheck?.outcome;
  if (disputed.length > 0 || task === "disputed") return { word: "DISPUTED", tone: "warn" };
  if (report._crucible_error || unverified.length + setAside.length > 0 || task === "unverified") {
    return { word: "UNVERIFIED", tone: "warn" };
  }
  return { word: build ? "BUILT" : "CLEAN", tone: "good" };
}

function tallyOf(report: PatternReport): string {
  if (report.command === "bench") return listed(counted(report.proposals.length, "proposal"), spent(report.usage));
  const counts = STANDINGS.map((standing) => `${report[standing].length} ${standing}`);
  const rounds = report.command === "audit" && counted(report.rounds.length, "round");
  return listed(report.rounds.length > 0 && [counts, rounds], spent(report.usage));
}

function verdictSentence(verdict: Verdict, [yes, no] = ["refuted it", "could not refute it"]): string {
  const name = shortBackend(verdict.verifier);
  if ("error" in verdict) return `${name} gave no data.`;
  const { refuted, reason, citation } = verdict;
  return `${name} ${refuted ? yes : no}${reason ? `: ${reason}` : "."}${citation ? ` (${citation})` : ""}`;
}

/** What is known of a finding beyond the finder's words. */
function findingNotes({ removed, earlier, verdicts }: JudgedFinding): string[] {
  const stands = "it stands until its code is fixed. If it is wrong, `crucible abandon` dismisses it.";
  return present(
    removed && "The change removed this line.",
    earlier && `Run ${earlier.runId} confirmed it, and ${stands}`,
    verdicts.map((verdict) => verdictSentence(verdict)),
  );
}

/** Plain sentences on what a build did. */
function buildLines({ build }: FindingsReport): string[] {
  if (!build) return [];
  const { skills, summary, candidates = [], choice, taskCheck } = build;
  return present(
    skills && `Skills (${skills.by}): ${skills.chosen.map(({ name }) => name).join(", ") || "none"}`,
    summary && `The implementer says: ${summary}`,
    choice && `Implementation ${choice.winner} won, and is ${choice.applied ? "" : "not "}applied: ${choice.reason}`,
    candidates.map((one) => "patch" in one && `Patch ${one.name}: ${one.exactPatch ?? one.patch}`),
    taskCheck && `Against the task: ${taskCheck.outcome}`,
    taskCheck?.verdicts.map((verdict) => verdictSentence(verdict, ["found it done", "found it not done"])),
  );
}

/** The headers, then a row for each proposal, the best first. */
function scoreRows({ proposals, jurors }: BenchReport): string[][] {
  const seats = jurors.map(({ id, backend }) => `${id} ${shortBackend(backend)}`);
  return [
    ["Proposal", "Author", "Emphasis", ...seats, "Average", "Title"],
    ...proposals.map(({ id, backend, bias, scores, average, title }) => {
      const given = jurors.map((seat) => String(scores.find(({ juror }) => juror === seat.id)?.score ?? "-"));
      return [id, shortBackend(backend), bias, ...given, average?.toFixed(2) ?? "-", title];
    }),
  ];
}

/** The winner with what it borrowed, or as it stood where there was no synthesis. */
function finalProposal({ winner, synthesis, proposals }: BenchReport): { text: string; borrowed: string[] } {
  if (!synthesis || "error" in synthesis) return { text: (winner && proposals[0]?.proposal) ?? "", borrowed: [] };
  return { text: synthesis.proposal, borrowed: synthesis.borrowed.map(({ from, idea }) => `From ${from}: ${idea}`) };
}
