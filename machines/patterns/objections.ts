import type { Claim } from "../schemas/finding.ts";
import type { PatternContext } from "./context.ts";
import { type FindingStanding, type JudgedFinding, judgedFindings, standingOf, TASK_CLAIM } from "./search.ts";

/** Why a finished pattern is refused. Empty when it is not. */
export function objections(context: PatternContext): string[] {
  const { command } = context.request;
  const confirmed = withStanding(context, "confirmed");
  const defects = confirmed.filter(({ id }) => id !== TASK_CLAIM).length;
  return [
    defects > 0 && `${defects} ${defects === 1 ? "finding is" : "findings are"} confirmed.`,
    defects < confirmed.length && "The verifiers found that the change does not do the task.",
    command === "build" && context.search.capture?.files === 0 && "The implementer changed nothing.",
    ...(command === "ship" ? objectionsToShipping(context) : []),
  ].filter((objection) => objection !== false);
}

/** The command to run after a refusal. */
export function wayOn(context: PatternContext): string | undefined {
  const { request, closing, search } = context;
  if (closing?.proof?.next) return closing.proof.next;
  if (search.capture?.files === 0) return "git status";
  if (request.command !== "ship" || !lacksVerification(context)) return request.again;
  return request.again?.replace("crucible ship", `$& ${otherVerifier(context)}`);
}

/** Whether a finding that would stop a `ship` got no verifier's answer. */
function lacksVerification(context: PatternContext): boolean {
  return withStanding(context, "unverified").some(isSerious);
}

function objectionsToShipping(context: PatternContext): (string | false)[] {
  const { search, closing, request } = context;
  const why = request.cast.verifiers.length === 0 ? "no other vendor's program is installed" : "no verifier answered";
  return [
    search.capture?.files === 0 && "There is nothing to ship.",
    withStanding(context, "disputed").some(isSerious) &&
      "A major or critical finding is disputed: a verifier could not refute it. Fix it, or make the code show why it cannot happen.",
    lacksVerification(context) &&
      `A major or critical finding is unrefuted: ${why}. Fix it, or have it checked with ${otherVerifier(context)}.`,
    search.rounds.some(({ setAside }) => setAside.some(isSerious)) &&
      "A major or critical finding was set aside, so nobody has refuted it.",
    Boolean(closing?.changed.length) && "The code changed while it was being reviewed.",
    closing?.proof?.ok === false && `The work is not proven (${closing.proof.status}): ${closing.proof.summary}`,
  ];
}

/** The flag that seats a verifier which has not just failed. */
function otherVerifier({ request }: PatternContext): string {
  return `--verifier ${request.cast.verifiers.includes("claude") ? "codex" : "claude"}`;
}

function isSerious({ severity }: Claim): boolean {
  return severity !== "minor";
}

export function withStanding(context: PatternContext, wanted: FindingStanding): JudgedFinding[] {
  return judgedFindings(context).filter((finding) => standingOf(finding) === wanted);
}

export function lastRoundConfirmedMore(context: PatternContext): boolean {
  return withStanding(context, "confirmed").some(({ round }) => round === context.search.rounds.length);
}
