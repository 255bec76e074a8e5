import type { Gap } from "../forge/records.ts";
import { criteriaRefusal, diffRefusal } from "../forge/refusals.ts";
import type { ForgeContext } from "../forge/context.ts";
import { BUILTIN } from "../schemas/roles.ts";

/** Whether this attempt has gone without the prover so far, as a retry and a change to prose do, and could still ask it. */
function mayAskProver({ kind, proverRequest, plan, drafts, inherited, settings }: ForgeContext): boolean {
  if (kind !== "prove" || proverRequest || drafts !== 1) return false;
  if (settings.options.planFile !== undefined || settings.cast.prover === BUILTIN) return false;
  return plan?.contract.criteria.length === 0 || plan?.hash === inherited.frozen?.plan.hash;
}

export function judgeMayAskForChecks(context: ForgeContext): boolean {
  return mayAskProver(context) && !context.askedAgain;
}

/** What validation is about to refuse the work for. */
export function failuresOf(context: ForgeContext): Gap[] {
  return (context.validation ? criteriaRefusal(context) : diffRefusal(context)).gaps;
}

/**
 * A check that fails in two attempts running may be wrong, and only the prover can amend it. It looks once for each tree,
 * so that nobody can ask until it gives in.
 */
export function keepsFailing(context: ForgeContext): boolean {
  const { history, reconsidered } = context.inherited;
  if (!mayAskProver(context) || reconsidered === context.tree) return false;
  const before = history.at(-1)?.refusal?.gaps ?? [];
  return failuresOf(context).some(({ id }) => before.some((gap) => gap.id === id));
}
