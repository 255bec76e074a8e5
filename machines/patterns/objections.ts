import type { Claim } from "../schemas/finding.ts";
import type { PatternContext } from "./context.ts";
import { findingsOf, type Standing, standingOf, TASK_CLAIM } from "./search.ts";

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

function objectionsToShipping(context: PatternContext): (string | false)[] {
  const { search, closing } = context;
  const hasCritical = (claims: Claim[]): boolean => claims.some(({ severity }) => severity === "critical");
  return [
    search.capture?.files === 0 && "There is nothing to ship.",
    hasCritical(withStanding(context, "disputed")) && "A critical finding is disputed.",
    hasCritical(withStanding(context, "unverified")) && "A critical finding is unverified.",
    hasCritical(search.rounds.flatMap(({ setAside }) => setAside)) && "A critical finding was set aside unverified.",
    Boolean(closing?.changed.length) && "The code changed while it was being reviewed.",
    closing?.proof?.ok === false && `The work is not proven (${closing.proof.status}): ${closing.proof.summary}`,
  ];
}

function withStanding({ search, request }: PatternContext, standing: Standing): (Claim & { id: string })[] {
  return findingsOf(search).filter(({ id }) => standingOf(search, id, request.cast.verifiers) === standing);
}
