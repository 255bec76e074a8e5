import type { BenchReport, FindingsReport, PatternReport, ReportedFinding } from "../../../machines/patterns/report.ts";
import { code, document, fenced, inline, listSection, table } from "../../text/markdown.ts";
import { buildLines, finalProposal, findingNotes, outcomeOf, STANDINGS, scoreRows, tallyOf } from "./summary.ts";
import { sarifOf } from "./sarif.ts";
import { printable } from "../terminal.ts";

export const PATTERN_REPORT = "report.md";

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

function findingSection(finding: ReportedFinding): string[] {
  const { id, file, line, severity, title, detail } = finding;
  return [
    `### ${inline(title)}`,
    `${code(`${file}:${line}`)}, ${severity}, id ${code(id)}`,
    verbatim(finding.code),
    inline(detail),
    findingNotes(finding)
      .map((note) => `- ${inline(note)}`)
      .join("\n"),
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
      scores.map(({ juror, score, reason }) => `- ${juror} gave ${score}: ${inline(reason)}`).join("\n"),
    ]),
  ];
}

function verbatim(text: string): string {
  return fenced(printable(text));
}
