import { produce } from "immer";
import * as z from "zod";
import { type Halt, lifecycleEvents } from "../lifecycle.ts";
import { backendOfSeat, type Jury, juryEvents } from "./jury.ts";
import { isMiss, NO_TARGET, patternCastSchema, type PatternRequest, requestSchema } from "./request.ts";
import { NO_SEARCH, type Search, searchEvents } from "./search.ts";
import { type BuildWork, workEvents } from "./work.ts";

/** What the engine saw when the last agent had answered. */
const closingSchema = z.object({
  /** Files that were examined and have been edited since. */
  changed: z.array(z.string()),
  /** What `verify` said, for `ship` in an active project. */
  proof: z.object({ ok: z.boolean(), status: z.string(), summary: z.string(), next: z.string().optional() }).optional(),
});

export const patternEventSchema = z.discriminatedUnion("type", [
  ...lifecycleEvents,
  ...searchEvents,
  ...workEvents,
  ...juryEvents,
  z.object({ type: z.literal("run.started"), request: requestSchema }),
  z.object({ type: z.literal("run.resumed"), cast: patternCastSchema }),
  z.object({ type: z.literal("run.concluded"), closing: closingSchema }),
]);

export type PatternEvent = z.infer<typeof patternEventSchema>;
export type Closing = z.infer<typeof closingSchema>;

/** The patterns share one context. Each machine takes only the events of the parts that it uses. */
export interface PatternContext {
  request: PatternRequest;
  search: Search;
  work: BuildWork;
  jury: Jury;
  closing?: Closing;
  halt?: Halt;
}

export const EMPTY_CONTEXT: PatternContext = {
  request: {
    command: "review",
    cast: { finder: "", implementer: "", judge: "", verifiers: [] },
    target: NO_TARGET,
  },
  search: NO_SEARCH,
  work: { candidates: {} },
  jury: { proposals: {}, ballots: {}, filledBy: {} },
};

export function record(context: PatternContext, event: PatternEvent): PatternContext {
  return produce(context, (draft) => {
    const { request, search, work, jury } = draft;
    if (event.type === "run.started") draft.request = event.request;
    if (event.type === "run.halted") draft.halt = event.halt;
    if (event.type === "run.concluded") draft.closing = event.closing;
    if (event.type === "run.resumed") {
      draft.halt = undefined;
      request.cast = event.cast;
      work.candidates = unlessAllMissed(work.candidates);
      jury.proposals = unlessAllMissed(jury.proposals);
      jury.ballots = unlessAllMissed(jury.ballots);
    }

    if (event.type === "target.captured") search.capture = event.capture;
    if (event.type === "target.changed") draft.search = { ...NO_SEARCH, restarts: search.restarts + 1 };
    if (event.type === "findings.reported") search.rounds.push(event);
    if (event.type === "finding.judged") search.verdicts[event.item] = event.verdict;

    if (event.type === "skills.chosen") work.skills = event.skills;
    if (event.type === "task.implemented") work.summary = event.summary;
    if (event.type === "candidate.finished") work.candidates[event.item] = event.candidate;
    if (event.type === "winner.chosen") work.choice = event.choice;
    if (event.type === "winner.applied") {
      work.applied = true;
      // What the user edited while the candidates were being written is not the build's work.
      request.target.from = event.onto;
    }

    if (event.type === "proposal.made") jury.proposals[event.item] = event.proposal;
    if (event.type === "proposals.scored") jury.ballots[event.item] = event.ballot;
    if (event.type === "winner.improved") jury.synthesis = event.synthesis;
    if (event.type === "proposal.made" || event.type === "proposals.scored")
      jury.filledBy[event.item] = backendOfSeat(request.cast, event.item);
  });
}

/** A phase in which every call failed halts the run. Resuming it asks them all again. */
function unlessAllMissed<Answer extends object>(answers: Record<string, Answer>): Record<string, Answer> {
  return Object.values(answers).every(isMiss) ? {} : answers;
}
