import { produce } from "immer";
import * as z from "zod";
import { type Halt, lifecycleEvents } from "../lifecycle.ts";
import { type Jury, jurorSeats, juryEvents, proposerSeats, type BenchSeat } from "./jury.ts";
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
    const { search, work, jury } = draft;
    const noteWhoFills = (seats: BenchSeat[], item: string): void => {
      const seat = seats.find(({ id }) => id === item);
      if (seat) jury.filledBy[item] = seat.backend;
    };
    switch (event.type) {
      case "run.started":
        draft.request = event.request;
        break;
      case "run.halted":
        draft.halt = event.halt;
        break;
      case "run.resumed":
        draft.halt = undefined;
        draft.request.cast = event.cast;
        work.candidates = unlessAllMissed(work.candidates);
        jury.proposals = unlessAllMissed(jury.proposals);
        jury.ballots = unlessAllMissed(jury.ballots);
        break;
      case "run.concluded":
        draft.closing = event.closing;
        break;
      case "target.captured":
        search.capture = event.capture;
        break;
      case "target.changed":
        draft.search = { ...NO_SEARCH, restarts: search.restarts + 1 };
        break;
      case "findings.reported":
        search.rounds.push({ findings: event.findings, setAside: event.setAside, repeated: event.repeated });
        break;
      case "finding.judged":
        search.verdicts[event.item] = event.verdict;
        break;
      case "skills.chosen":
        work.skills = event.skills;
        break;
      case "task.implemented":
        work.summary = event.summary;
        break;
      case "candidate.finished":
        work.candidates[event.item] = event.candidate;
        break;
      case "winner.chosen":
        work.choice = event.choice;
        break;
      case "winner.applied":
        work.applied = true;
        // What the user edited while the candidates were being written is not the build's work.
        draft.request.target.from = event.onto;
        break;
      case "proposal.made":
        jury.proposals[event.item] = event.proposal;
        noteWhoFills(proposerSeats(context.request.cast), event.item);
        break;
      case "proposals.scored":
        jury.ballots[event.item] = event.ballot;
        noteWhoFills(jurorSeats(context.request.cast), event.item);
        break;
      case "winner.improved":
        jury.synthesis = event.synthesis;
        break;
    }
  });
}

/** A phase in which every call failed halts the run. Resuming it asks them all again. */
function unlessAllMissed<Answer extends object>(answers: Record<string, Answer>): Record<string, Answer> {
  return Object.values(answers).every(isMiss) ? {} : answers;
}
