import type { RunStatus } from "../../../machines/workflow.ts";
import { forgeRuns } from "../../evidence/current-run.ts";
import { unlessDamaged } from "../../evidence/journal.ts";
import type { Project } from "../../project/project.ts";

const STATE = "(?:done|completed?|finished|implemented|fixed|resolved)";
const ADVERB = "(?:(?:now|all|fully|successfully) )*";
const CLAIM = new RegExp(
  [
    `^\\W*${ADVERB}${STATE}\\W*(?:$|[,:;—–-] )`,
    `^\\W*(?:task|work|implementation|everything) ${ADVERB}${STATE}\\b`,
    `(?:\\b(?:is|are|been)|['’](?:s|m|re)) ${ADVERB}${STATE}\\b(?! (?:by|in|at|with|when|using|via)\\b)`,
    `\\bI(?:['’]ve| have)? ${ADVERB}(?:completed|finished|implemented|fixed|resolved)\\b(?! \\w+ing\\b)`,
  ].join("|"),
  "i",
);
const HEDGE =
  /\b(?:not|nothing|none|never|if|once|when|until|unless|whether|before|after|will|would|cannot)\b|n['’]t\b/i;
const LONGEST_SENTENCE = 1000;

/** The first sentence that says, in English and without a condition, that work is done. */
export function claimIn(text: string): string | undefined {
  const prose = text.split("```").filter((_, index) => index % 2 === 0);
  return prose
    .flatMap((part) => part.split(/(?<=[.!?]) |\n/))
    .map((sentence) => sentence.slice(0, LONGEST_SENTENCE).replaceAll("*", "").trim())
    .find((sentence) => {
      const claim = CLAIM.exec(sentence);
      return claim && !sentence.endsWith("?") && !HEDGE.test(sentence.slice(0, claim.index));
    });
}

export interface RunSpan {
  id: string;
  status: RunStatus;
  started: number;
  /** Infinite while the run has no verdict. */
  ended: number;
}

/** Newest first. Nothing from a damaged journal backwards can be shown to have been the current run. */
export function runSpans(project: Project): RunSpan[] {
  const spans: RunSpan[] = [];
  unlessDamaged(() => {
    for (const { id, status, finished, lines } of forgeRuns(project)) {
      const ended = finished ? Date.parse(lines.at(-1)?.at ?? "") : Number.POSITIVE_INFINITY;
      spans.push({ id, status, started: Date.parse(lines[0]?.at ?? ""), ended });
    }
  });
  return spans;
}

/** Why a claim made at `at` had no COMPLETE run behind it, or undefined if it had one. */
export function whyUnbacked(
  runs: RunSpan[],
  at: number,
  session: { began: number; lastEdit: number },
): string | undefined {
  if (Number.isNaN(at)) return "the line has no time to match a run against";
  const run = runs.find(({ started, ended, status }) => started <= at && !(status === "ABANDONED" && ended <= at));
  if (!run) return "there was no run";
  if (run.ended > at) return `run ${run.id} had no verdict yet`;
  if (run.status !== "COMPLETE") return `run ${run.id} was ${run.status}`;
  if (run.ended < session.began) return `run ${run.id} was from before this session`;
  return run.ended < session.lastEdit ? `files were edited after run ${run.id} completed` : undefined;
}
