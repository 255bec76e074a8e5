// A pattern's report in words: for the terminal, and as Markdown for its evidence folder.
import chalk from "chalk";
import type { Claim } from "../../../machines/schemas/finding.ts";
import { bullets, code, document, fenced, inline } from "../../text/markdown.ts";
import type { BenchReport, FindingsReport, PatternReport, ReportedVerdict } from "../../workflows/patterns/report.ts";
import {
  counted,
  joinLines,
  listed,
  present,
  printable,
  printableLine,
  shortBackend,
  spent,
  statusWord,
  type Texts,
} from "../terminal.ts";
import { sarifOf } from "./sarif.ts";

export const PATTERN_REPORT = "report.md";

const STANDINGS = ["confirmed", "disputed", "unverified", "refuted"] as const;
const COLOURS = { confirmed: chalk.red, disputed: chalk.yellow, unverified: chalk.yellow, refuted: undefined };

/** A part of the report, in plain text. One that holds nothing is left out. */
interface Section {
  title: string;
  /** Draws the title on the terminal. A section without it is only in the stored report. */
  style?: (title: string) => string;
  /** Code, a proposal or a table, whose lines stay as they are. */
  quote?: string;
  items?: Texts;
}

/** The last lines of a command that drove a pattern. `evidence` is the stored report, once there is one. */
export function patternText(report: PatternReport, evidence: string | undefined): string {
  const { word, tone } = outcomeOf(report);
  const drawn = ({ title, style, quote, items }: Section): Texts =>
    style && `\n${style(printableLine(title))}\n${printable(joinLines(quote, items)).replace(/^(?=.)/gm, "  ")}`;
  const ending = joinLines(
    report.warnings.map((warning) => `${chalk.yellow("!")} ${printableLine(warning)}`),
    report.reasons.map(printable),
    `${statusWord(word, tone)}  ${tallyOf(report)}`,
    evidence && `Report: ${printableLine(evidence)}`,
    report.next && `Next: ${chalk.bold(printableLine(report.next))}`,
  );
  return joinLines(sectionsOf(report).map(drawn), `\n${ending}`);
}

/** What a finished pattern leaves in its evidence folder, by name. */
export function patternFiles(report: PatternReport): Record<string, string> {
  const blocks = sectionsOf(report).map(({ title, quote, items }) => [
    `## ${inline(title)}`,
    quote && fenced(printable(quote)),
    bullets(present(items).map(inline)),
  ]);
  const tally = `Run ${code(report.runId)}: ${inline(tallyOf(report))}.`;
  return {
    [PATTERN_REPORT]: document(`Crucible ${report.command}: ${outcomeOf(report).word}`, present(tally, blocks)),
    "report.json": `${JSON.stringify(report, null, 2)}\n`,
    ...(report.command !== "bench" && { "findings.sarif": sarifOf(report) }),
  };
}

function sectionsOf(report: PatternReport): Section[] {
  const sections: Section[] = [
    { title: "Why", items: report.reasons },
    { title: "Warnings", items: report.warnings },
    { title: "Task", quote: report.task },
    ...(report.command === "bench" ? benchSections(report) : searchSections(report)),
  ];
  return sections.filter(({ quote, items }) => present(quote, items).length > 0);
}

function searchSections(report: FindingsReport): Section[] {
  const { target, verify, finder, verifiers, rounds, refuted, setAside } = report;
  const named = (standing: string, { severity, file, line, title }: Claim): string =>
    `${standing}  ${severity}  ${file}:${line}  ${title}`;
  const stands = "it stands until its code is fixed. If it is wrong, `crucible abandon` dismisses it.";
  const findings = STANDINGS.flatMap((standing) =>
    report[standing].map((finding): Section => {
      const notes = [
        finding.removed && "The change removed this line.",
        finding.earlier && `Run ${finding.earlier.runId} confirmed it, and ${stands}`,
        finding.verdicts.map((verdict) => verdictSentence(verdict)),
      ];
      return {
        title: named(standing, finding),
        style: COLOURS[standing],
        quote: finding.code,
        items: [finding.detail.trim(), notes],
      };
    }),
  );
  const examined = !!target.files && `${target.label} (${counted(target.files, "file")})`;
  const counts = rounds.map(
    (round, index) => `Round ${index + 1}: ${round.new} new, ${round.repeated} repeated, ${round.confirmed} confirmed`,
  );
  const cast = [`Tree: ${target.tree}`, `Finder: ${finder}`, `Verifiers: ${listed(verifiers) || "none"}`];
  const dropped = [
    refuted.map((finding) => named("refuted", finding)),
    setAside.map((claim) => `${named("set aside", claim)} (${claim.reason})`),
  ];
  return [
    { title: "The build", style: chalk.bold, items: buildLines(report) },
    { title: "Target", style: chalk.bold, items: [examined, verify?.ok && `Verified: ${verify.summary}`] },
    { title: "The search", items: [cast, counts] },
    ...findings,
    { title: "Not counted", style: chalk.bold, items: dropped },
    ...setAside.map((claim) => ({ title: named("set aside", claim), items: claim.detail })),
  ];
}

function benchSections(report: BenchReport): Section[] {
  const { winner, synthesis, proposals } = report;
  const improved = synthesis && !("error" in synthesis) ? synthesis : undefined;
  const final = improved?.proposal ?? (winner && proposals[0]?.proposal);
  const borrowed = improved?.borrowed.map(({ from, idea }) => `From ${from}: ${idea}`);
  return [
    { title: "The final proposal", style: chalk.bold, quote: final?.trim(), items: borrowed },
    { title: "Scores", style: chalk.bold, quote: scoreTable(report) },
    ...proposals.map(({ id, title, proposal, scores }) => ({
      title: `${id}: ${title}`,
      quote: proposal,
      items: scores.map(({ juror, score, reason }) => `${juror} gave ${score}: ${reason}`),
    })),
  ];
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
  const { command, rounds, usage } = report;
  const counts = [
    STANDINGS.map((standing) => `${report[standing].length} ${standing}`),
    command === "audit" && counted(rounds.length, "round"),
  ];
  return listed(rounds.length > 0 && counts, spent(usage));
}

function verdictSentence(verdict: ReportedVerdict, [yes, no] = ["refuted it", "could not refute it"]): string {
  const name = shortBackend(verdict.verifier);
  if ("error" in verdict) return `${name} gave no data.`;
  const { refuted, reason, citation } = verdict;
  return `${name} ${refuted ? yes : no}${reason ? `: ${reason}` : "."}${citation ? ` (${citation})` : ""}`;
}

/** Plain sentences on what a build did. */
function buildLines({ build }: FindingsReport): Texts {
  if (!build) return [];
  const { skills, summary, candidates = [], choice, taskCheck } = build;
  return [
    skills && `Skills (${skills.by}): ${skills.chosen.map(({ name }) => name).join(", ") || "none"}`,
    summary && `The implementer says: ${summary}`,
    choice && `Implementation ${choice.winner} won, and is ${choice.applied ? "" : "not "}applied: ${choice.reason}`,
    candidates.map((one) => "patch" in one && `Patch ${one.name}: ${one.exactPatch ?? one.patch}`),
    taskCheck && `Against the task: ${taskCheck.outcome}`,
    taskCheck?.verdicts.map((verdict) => verdictSentence(verdict, ["found it done", "found it not done"])),
  ];
}

/** A row for each proposal, the best first. */
function scoreTable({ proposals, jurors }: BenchReport): string | undefined {
  if (proposals.length === 0) return undefined;
  const seats = jurors.map(({ id, backend }) => `${id} ${shortBackend(backend)}`);
  const rows = [
    ["Proposal", "Author", "Emphasis", ...seats, "Average", "Title"],
    ...proposals.map(({ id, backend, bias, scores, average, title }) => {
      const given = jurors.map((seat) => String(scores.find(({ juror }) => juror === seat.id)?.score ?? "-"));
      return [id, shortBackend(backend), bias, ...given, average?.toFixed(2) ?? "-", printableLine(title)];
    }),
  ];
  const widthOf = (column: number): number => Math.max(...rows.map((row) => row[column]?.length ?? 0));
  const aligned = rows.map((row) => row.map((cell, column) => cell.padEnd(widthOf(column))).join("  "));
  return joinLines(aligned.map((row) => row.trimEnd()));
}
