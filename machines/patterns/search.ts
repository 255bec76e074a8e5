import * as z from "zod";
import {
  type Finding,
  findingSchema,
  type SetAside,
  setAsideSchema,
  type VerifierReply,
  verifierReplySchema,
} from "../schemas/finding.ts";
import { isMiss, type MissedCall, missSchema } from "./request.ts";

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

export const searchEvents = [
  z.object({ type: z.literal("target.captured"), capture: captureSchema }),
  z.object({ type: z.literal("target.changed") }),
  z.object({
    type: z.literal("findings.reported"),
    findings: z.array(findingSchema),
    setAside: z.array(setAsideSchema),
    repeated: z.int(),
  }),
  z.object({
    type: z.literal("finding.judged"),
    item: z.string(),
    verdict: z.union([missSchema, verifierReplySchema]),
  }),
] as const;

export type CapturedTarget = z.infer<typeof captureSchema>;
export type VerifierAnswer = MissedCall | VerifierReply;
export type FindingStanding = "confirmed" | "refuted" | "disputed" | "unverified";

/** Find, then verify: what review, ship, audit and a build's check have in common. */
export interface Search {
  capture?: CapturedTarget;
  /** How often the target changed under an unfinished run, which then began again. */
  restarts: number;
  /** `findings` holds only those that no earlier round had. */
  rounds: { findings: Finding[]; setAside: SetAside[]; repeated: number }[];
  /** By `<finding id>/<verifier's index>`. */
  verdicts: Record<string, VerifierAnswer>;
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

export function verdictsOn(
  { verdicts }: Search,
  id: string,
  verifiers: readonly string[],
): { verifier: string; verdict: VerifierAnswer }[] {
  return verifiers.flatMap((verifier, seat) => {
    const verdict = verdicts[`${id}/${seat}`];
    return verdict ? [{ verifier, verdict }] : [];
  });
}

export function standingOf(search: Search, id: string, verifiers: readonly string[]): FindingStanding {
  const refutations = verdictsOn(search, id, verifiers).flatMap(({ verdict }) =>
    isMiss(verdict) ? [] : [verdict.refuted],
  );
  if (refutations.length > 0 && !refutations.includes(false)) return "refuted";
  // A finding that an earlier run confirmed is not lifted by silence, or by verifiers who differ.
  if (findingsOf(search).some((finding) => finding.id === id && finding.earlier)) return "confirmed";
  if (refutations.length === 0) return "unverified";
  return refutations.includes(true) ? "disputed" : "confirmed";
}

export function confirmedByRound(search: Search, verifiers: readonly string[]): number[] {
  return search.rounds.map(
    ({ findings }) => findings.filter(({ id }) => standingOf(search, id, verifiers) === "confirmed").length,
  );
}
