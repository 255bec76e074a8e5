import * as z from "zod";
import { eventOf } from "../lifecycle.ts";
import { isMiss, type MissedCall, missSchema } from "./request.ts";

export const CANDIDATES = ["A", "B"] as const;
const candidateNameSchema = z.enum(CANDIDATES);

export const judgeReplySchema = z.object({ winner: candidateNameSchema, reason: z.string().min(1) });

const skillChoiceSchema = z.object({
  by: z.enum(["agy", "ranking"]),
  chosen: z.array(z.object({ name: z.string(), path: z.string() })),
  /** Why agy's choice is not the one used. */
  miss: missSchema.optional(),
});

const candidateSchema = z.object({
  tree: z.string(),
  summary: z.string(),
  patch: z.string(),
  /** Where redaction altered the patch: a private copy that still applies. */
  exactPatch: z.string().optional(),
});

export const workEvents = [
  eventOf("skills.chosen", { skills: skillChoiceSchema }),
  eventOf("task.implemented", { summary: z.string() }),
  eventOf("candidate.finished", { item: candidateNameSchema, candidate: z.union([missSchema, candidateSchema]) }),
  eventOf("winner.chosen", { choice: judgeReplySchema }),
  eventOf("winner.applied", { onto: z.string() }),
] as const;

type CandidateName = z.infer<typeof candidateNameSchema>;
export type BuildCandidate = z.infer<typeof candidateSchema>;

/** What a build has made so far. */
export interface BuildWork {
  skills?: z.infer<typeof skillChoiceSchema>;
  summary?: string;
  candidates: Partial<Record<CandidateName, BuildCandidate | MissedCall>>;
  choice?: z.infer<typeof judgeReplySchema>;
  applied?: boolean;
}

export function usableCandidates({ candidates }: BuildWork): (BuildCandidate & { name: CandidateName })[] {
  return CANDIDATES.flatMap((name) => {
    const candidate = candidates[name];
    return candidate && !isMiss(candidate) ? [{ ...candidate, name }] : [];
  });
}
