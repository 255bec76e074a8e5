import * as z from "zod";
import { isMiss, type MissedCall, missSchema, type PatternCast } from "./request.ts";

export type Bias = "simplest" | "de-risk" | "robust" | "preferred";
const BIASES: Record<string, Bias> = { P1: "simplest", P2: "de-risk", P3: "robust" };

export const proposalSchema = z.object({ title: z.string().min(1), proposal: z.string().min(1) });

const scoreSchema = z.object({
  proposal: z.string(),
  score: z.number().min(0).max(10),
  reason: z.string().default(""),
});
export const jurorReplySchema = z.object({ scores: z.array(scoreSchema) });

export const synthesisSchema = z.object({
  proposal: z.string().min(1),
  borrowed: z.array(z.object({ from: z.string(), idea: z.string() })).default([]),
});

export const juryEvents = [
  z.object({ type: z.literal("proposal.made"), item: z.string(), proposal: z.union([missSchema, proposalSchema]) }),
  z.object({ type: z.literal("proposals.scored"), item: z.string(), ballot: z.union([missSchema, jurorReplySchema]) }),
  z.object({ type: z.literal("winner.improved"), synthesis: z.union([missSchema, synthesisSchema]) }),
] as const;

type Proposal = z.infer<typeof proposalSchema>;

/** What a bench has heard so far, by seat. A ballot names proposals by their seats. */
export interface Jury {
  proposals: Record<string, Proposal | MissedCall>;
  ballots: Record<string, z.infer<typeof jurorReplySchema> | MissedCall>;
  synthesis?: z.infer<typeof synthesisSchema> | MissedCall;
  /** Who answered from each seat. A resumed run may since have given the seat to another backend. */
  filledBy: Record<string, string>;
}

/** One whose call brought nothing also has the fields of that miss. */
export interface BenchSeat extends Partial<MissedCall> {
  id: string;
  backend: string;
}

export interface SeatedProposal extends BenchSeat, Proposal {
  bias: Bias;
}

export interface RankedProposal extends SeatedProposal {
  scores: { juror: string; score: number; reason: string }[];
  average: number | null;
}

export function proposerSeats({ judge, verifiers }: PatternCast, jury?: Jury): (BenchSeat & { bias: Bias })[] {
  return seated("P", [judge, judge, ...verifiers], jury).map((seat) => ({ ...seat, bias: biasOf(seat.id) }));
}

export function biasOf(seat: string): Bias {
  return BIASES[seat] ?? "preferred";
}

export function jurorSeats({ judge, verifiers }: PatternCast, jury?: Jury): BenchSeat[] {
  return seated("J", [judge, ...verifiers], jury);
}

export function backendOfSeat(cast: PatternCast, seat: string): string {
  return [...proposerSeats(cast), ...jurorSeats(cast)].find(({ id }) => id === seat)?.backend ?? "";
}

/** Given the `jury`, a seat has the backend that answered from it, where one has. */
function seated(letter: string, backends: string[], jury: Jury | undefined): BenchSeat[] {
  return backends.map((backend, index) => {
    const id = `${letter}${index + 1}`;
    const answer = jury?.proposals[id] ?? jury?.ballots[id];
    return { id, backend: jury?.filledBy[id] ?? backend, ...(answer && isMiss(answer) && answer) };
  });
}

export function proposalsOf(jury: Jury, cast: PatternCast): SeatedProposal[] {
  return proposerSeats(cast, jury).flatMap((seat) => {
    const proposal = jury.proposals[seat.id];
    return proposal && !isMiss(proposal) ? [{ ...seat, ...proposal }] : [];
  });
}

/** The best first. A juror with no data is in no average, and a tie goes to the earlier seat. */
export function ranking(jury: Jury, cast: PatternCast): RankedProposal[] {
  return proposalsOf(jury, cast)
    .map((entry) => {
      const scores = jurorSeats(cast).flatMap(({ id }) => {
        const ballot = jury.ballots[id];
        const given = ballot && !isMiss(ballot) && ballot.scores.find(({ proposal }) => proposal === entry.id);
        return given ? [{ juror: id, score: given.score, reason: given.reason }] : [];
      });
      const total = scores.reduce((sum, { score }) => sum + score, 0);
      // Rounded, so that the order of addition cannot break a tie.
      return { ...entry, scores, average: scores.length > 0 ? Number((total / scores.length).toFixed(6)) : null };
    })
    .sort((a, b) => (b.average ?? -1) - (a.average ?? -1));
}
