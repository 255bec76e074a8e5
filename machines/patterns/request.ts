import * as z from "zod";

export const patternCastSchema = z.object({
  finder: z.string(),
  implementer: z.string(),
  /** Picks between implementations, and holds the first seats of a bench. */
  judge: z.string(),
  /** The other vendors. */
  verifiers: z.array(z.string()),
});

const targetSchema = z.object({
  /** As a phrase, such as "the staged change". */
  label: z.string(),
  /** The kept tree that the change runs from. Without it, whole files are examined. */
  from: z.string().optional(),
  staged: z.boolean(),
  /** Project-relative files and folders. None means all. */
  paths: z.array(z.string()),
});

export const NO_TARGET: PatternTarget = { label: "", staged: false, paths: [] };

/** What the user asked for. */
export const requestSchema = z.object({
  command: z.enum(["review", "ship", "audit", "build", "bench"]),
  cast: patternCastSchema,
  target: targetSchema,
  /** The command line that examines the same target once its findings are fixed. */
  again: z.string().optional(),
  task: z.string().optional(),
  /** A build with two implementations and a judge. */
  contest: z.boolean().optional(),
});

/** A call that brought nothing usable. It counts neither for nor against anything. */
export const missSchema = z.object({ sentinel: z.string(), error: z.string() });

export type PatternCast = z.infer<typeof patternCastSchema>;
export type PatternTarget = z.infer<typeof targetSchema>;
export type PatternRequest = z.infer<typeof requestSchema>;
export type MissedCall = z.infer<typeof missSchema>;

export function isMiss(answer: object): answer is MissedCall {
  return "sentinel" in answer;
}
