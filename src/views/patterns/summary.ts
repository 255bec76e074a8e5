import type {
  BenchReport,
  FindingsReport,
  PatternReport,
  ReportedFinding,
  ReportedVerdict,
} from "../../../machines/patterns/report.ts";
import { counted, dollars, shortBackend } from "../terminal.ts";

export const STANDINGS = ["confirmed", "disputed", "unverified", "refuted"] as const;

/** The outcome in a word or two. Only a forge or a prove says COMPLETE. */
export function outcomeOf(report: PatternReport): { word: string; tone: "good" | "bad" | "warn" } {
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

export function tallyOf(report: PatternReport): string {
  const { calls, costUsd } = report.usage;
  const counts = report.command === "bench" ? [counted(report.proposals.length, "proposal")] : findingCounts(report);
  return [...counts, counted(calls, "agent call"), ...(costUsd > 0 ? [dollars(costUsd)] : [])].join(", ");
}

function verdictSentence(verdict: ReportedVerdict, [yes, no] = ["refuted it", "could not refute it"]): string {
  const name = shortBackend(verdict.verifier);
  if ("error" in verdict) return `${name} gave no data.`;
  const { refuted, reason, citation } = verdict;
  return `${name} ${refuted ? yes : no}${reason ? `: ${reason}` : "."}${citation ? ` (${citation})` : ""}`;
}

/** What is known of a finding beyond the finder's words. */
export function findingNotes({ removed, earlier, verdicts }: ReportedFinding): string[] {
  return [
    ...(removed ? ["The change removed this line."] : []),
    ...(earlier
      ? [
          `Run ${earlier.runId} confirmed it, and it stands until its code is fixed. If it is wrong, \`crucible abandon\` dismisses it.`,
        ]
      : []),
    ...verdicts.map((verdict) => verdictSentence(verdict)),
  ];
}

/** Plain sentences on what a build did. */
export function buildLines({ build }: FindingsReport): string[] {
  if (!build) return [];
  const { skills, summary, candidates = [], choice, taskCheck } = build;
  const lines = [
    skills && `Skills (${skills.by}): ${skills.chosen.map(({ name }) => name).join(", ") || "none"}`,
    summary && `The implementer says: ${summary}`,
    choice && `Implementation ${choice.winner} won, and is ${choice.applied ? "" : "not "}applied: ${choice.reason}`,
    ...candidates.map((one) => "patch" in one && `Patch ${one.name}: ${one.exactPatch ?? one.patch}`),
    taskCheck && `Against the task: ${taskCheck.outcome}`,
    ...(taskCheck?.verdicts.map((verdict) => verdictSentence(verdict, ["found it done", "found it not done"])) ?? []),
  ];
  return lines.filter((line): line is string => Boolean(line));
}

/** The headers, then a row for each proposal, the best first. */
export function scoreRows({ proposals, jurors }: BenchReport): string[][] {
  return [
    [
      "Proposal",
      "Author",
      "Emphasis",
      ...jurors.map(({ id, backend }) => `${id} ${shortBackend(backend)}`),
      "Average",
      "Title",
    ],
    ...proposals.map(({ id, backend, bias, scores, average, title }) => [
      id,
      shortBackend(backend),
      bias,
      ...jurors.map((seat) => String(scores.find(({ juror }) => juror === seat.id)?.score ?? "-")),
      average?.toFixed(2) ?? "-",
      title,
    ]),
  ];
}

/** The winner with what it borrowed, or as it stood where there was no synthesis. */
export function finalProposal({ winner, synthesis, proposals }: BenchReport): { text: string; borrowed: string[] } {
  if (!synthesis || "error" in synthesis) return { text: (winner && proposals[0]?.proposal) ?? "", borrowed: [] };
  return { text: synthesis.proposal, borrowed: synthesis.borrowed.map(({ from, idea }) => `From ${from}: ${idea}`) };
}

function findingCounts(report: FindingsReport): string[] {
  const { command, rounds } = report;
  if (rounds.length === 0) return [];
  const counts = STANDINGS.map((standing) => `${report[standing].length} ${standing}`);
  return command === "audit" ? [...counts, counted(rounds.length, "round")] : counts;
}
