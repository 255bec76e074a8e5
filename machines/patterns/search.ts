import * as z from "zod";
import { type Finding, findingSchema, setAsideSchema, verifierReplySchema } from "../schemas/finding.ts";
import { isMiss, missSchema, type PatternRequest } from "./request.ts";

export const MAX_ROUNDS = 4;
/** The id of the claim that a build does not do its task. Every verifier gets it, whatever the finder says. */
export const TASK_CLAIM = "task";

const captureSchema = z.object({
  tree: z.string(),
  files: z.int(),
  /** The stored diff, where the target is a change. */
  patch: z.string().optional(),
  /** What the finder will not be shown. */
  warnings: z.array(z.string()),
});

/** `findings` holds only those that no earlier round had. */
const roundSchema = z.object({
  findings: z.array(findingSchema),
  setAside: z.array(setAsideSchema),
  repeated: z.int(),
});
const answerSchema = z.union([missSchema, verifierReplySchema]);

export const searchEvents = [
  z.object({ type: z.literal("target.captured"), capture: captureSchema }),
  z.object({ type: z.literal("target.changed") }),
  z.object({ type: z.literal("findings.reported"), ...roundSchema.shape }),
  z.object({ type: z.literal("finding.judged"), item: z.string(), verdict: answerSchema }),
] as const;

export type CapturedTarget = z.infer<typeof captureSchema>;
type VerifierAnswer = z.infer<typeof answerSchema>;
export type FindingStanding = "confirmed" | "refuted" | "disputed" | "unverified";

/** Find, then verify: what review, ship, audit and a build's check have in common. */
export interface Search {
  capture?: CapturedTarget;
  /** How often the target changed under an unfinished run, which then began again. */
  restarts: number;
  rounds: z.infer<typeof roundSchema>[];
  /** By `<finding id>/<verifier's index>`. */
  verdicts: Record<string, VerifierAnswer>;
}

export type Verdict = { verifier: string } & VerifierAnswer;

export interface JudgedFinding extends Finding {
  round: number;
  verdicts: Verdict[];
}

export const NO_SEARCH: Search = { restarts: 0, rounds: [], verdicts: {} };

export function findingsOf({ rounds }: Search): Finding[] {
  return rounds.flatMap(({ findings }) => findings);
}

/** One item for each finding and verifier that have not met yet. Nobody is asked again about the same code. */
export function openVerifications(search: Search, verifiers: readonly string[]): string[] {
  return findingsOf(search)
    .filter(({ earlier }) => earlier?.changed.length !== 0)
    .flatMap(({ id }) => verifiers.map((_, seat) => `${id}/${seat}`))
    .filter((item) => !(item in search.verdicts));
}

/** Every finding with its round, and what the verifiers have said of it. */
export function judgedFindings({ search, request }: { search: Search; request: PatternRequest }): JudgedFinding[] {
  return search.rounds.flatMap(({ findings }, index) =>
    findings.map((finding) => {
      const verdicts = request.cast.verifiers.flatMap((verifier, seat) => {
        const verdict = search.verdicts[`${finding.id}/${seat}`];
        return verdict ? [{ verifier, ...verdict }] : [];
      });
      return { ...finding, round: index + 1, verdicts };
    }),
  );
}

export function standingOf({ earlier, verdicts }: JudgedFinding): FindingStanding {
  const refutations = verdicts.flatMap((verdict) => (isMiss(verdict) ? [] : [verdict.refuted]));
  if (refutations.length > 0 && !refutations.includes(false)) return "refuted";
  // A finding that an earlier run confirmed is not lifted by silence, or by verifiers who differ.
  if (earlier) return "confirmed";
  if (refutations.length === 0) return "unverified";
  return refutations.includes(true) ? "disputed" : "confirmed";
}
