import chalk from "chalk";
import type { BenchReport, FindingsReport, PatternReport, ReportedFinding } from "../../../machines/patterns/report.ts";
import { buildLines, finalProposal, findingNotes, outcomeOf, scoreRows, tallyOf } from "./summary.ts";
import { counted, printable, printableLine } from "../terminal.ts";

const COLOURS = { good: chalk.green, bad: chalk.red, warn: chalk.yellow };

/** The last lines of a command that drove a pattern. `evidence` is the stored report, once there is one. */
export function patternText(report: PatternReport, evidence: string | undefined): string {
  const { word, tone } = outcomeOf(report);
  const blocks = report.command === "bench" ? benchBlocks(report) : findingBlocks(report);
  const ending = [
    ...report.warnings.map((warning) => `${chalk.yellow("!")} ${printableLine(warning)}`),
    ...report.reasons.map(printable),
    `${COLOURS[tone].bold(word)}  ${tallyOf(report)}`,
    ...(evidence ? [`Report: ${printableLine(evidence)}`] : []),
    ...(report.next ? [`Next: ${chalk.bold(printableLine(report.next))}`] : []),
  ];
  const text = [...blocks, ending].filter((lines) => lines.length > 0).map((lines) => lines.join("\n"));
  return `\n${text.join("\n\n")}`;
}

function findingBlocks(report: FindingsReport): string[][] {
  const { label, files } = report.target;
  const brief = (standing: string, { file, line, title }: { file: string; line: number; title: string }): string =>
    chalk.dim(printableLine(`${standing}  ${file}:${line}  ${title}`));
  return [
    buildLines(report).map(printableLine),
    [
      ...(files ? [printableLine(`Target: ${label} (${counted(files, "file")})`)] : []),
      ...(report.verify?.ok ? [`Verified: ${report.verify.summary}`] : []),
    ],
    ...report.confirmed.map((finding) => findingLines(chalk.red("confirmed"), finding)),
    ...report.disputed.map((finding) => findingLines(chalk.yellow("disputed"), finding)),
    ...report.unverified.map((finding) => findingLines(chalk.yellow("unverified"), finding)),
    [
      ...report.refuted.map((finding) => brief("refuted", finding)),
      ...report.setAside.map((claim) => brief("set aside", { ...claim, title: `${claim.title} (${claim.reason})` })),
    ],
  ];
}

function findingLines(standing: string, finding: ReportedFinding): string[] {
  const { file, line, severity, title, detail } = finding;
  return [
    `${standing}  ${severity}  ${printableLine(`${file}:${line}`)}  ${chalk.bold(printableLine(title))}`,
    ...(detail ? [printable(detail.trim()).replace(/^(?=.)/gm, "  ")] : []),
    ...findingNotes(finding).map((note) => `  ${chalk.dim(printableLine(note))}`),
  ];
}

function benchBlocks(report: BenchReport): string[][] {
  if (report.proposals.length === 0) return [];
  const { text, borrowed } = finalProposal(report);
  const rows = scoreRows(report).map((row) => row.map(printableLine));
  const widthOf = (column: number): number => Math.max(...rows.map((row) => row[column]?.length ?? 0));
  const table = rows.map((row) =>
    row
      .map((cell, column) => cell.padEnd(widthOf(column)))
      .join("  ")
      .trimEnd(),
  );
  return [text ? [printable(text.trim())] : [], borrowed.map(printableLine), table];
}
