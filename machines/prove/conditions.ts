import { failingProjectChecks, regressionsOf } from "../forge/failures.ts";
import { judgeProjectChecks } from "../project-checks.ts";
import type { Gap } from "../forge/records.ts";
import { criteriaRefusal, diffRefusal } from "../forge/refusals.ts";
import type { ForgeContext } from "../forge/context.ts";
import { BUILTIN } from "../schemas/roles.ts";

export function hasProver({ options, cast }: ForgeContext["settings"]): boolean {
  return options.planFile === undefined && cast.prover !== BUILTIN;
}

/** Whether this attempt has gone without the prover so far, as a retry and a change to prose do, and could still ask it. */
function mayAskProver({ kind, proverRequest, plan, drafts, inherited, settings }: ForgeContext): boolean {
  if (kind !== "prove" || proverRequest || drafts !== 1 || !hasProver(settings)) return false;
  return plan?.contract.criteria.length === 0 || plan?.hash === inherited.frozen?.plan.hash;
}

export function judgeMayAskForChecks(context: ForgeContext): boolean {
  return mayAskProver(context) && !context.askedAgain;
}

/**
 * Whether to go on to a plan although a project check may have failed. A plan that costs no call is always worth reading,
 * since its `edits` may excuse the test. One from the prover is only after the same check has refused the work once.
 */
export function projectChecksMayPass(context: ForgeContext): boolean {
  const { inherited, settings, projectChecks } = context;
  // The plan may or may not be there yet, and that must not decide.
  const failing = failingProjectChecks({ ...context, plan: undefined });
  if (!projectChecks || failing.length === 0) return true;
  if (judgeProjectChecks(projectChecks, ["**"]).results.some(({ status }) => status === "FAIL")) return false;
  if (inherited.frozen?.plan.contract.criteria.length || settings.options.planFile !== undefined) return true;
  return failing.every(({ id }) => inherited.history.at(-1)?.refusal?.gaps.some((gap) => gap.id === id));
}

/** The prover wrote its plan before the checks had ended, and only it can excuse a test or retire an earlier criterion. */
export function proverMustSeeChecks(context: ForgeContext): boolean {
  const { plan, inherited, settings, proverRequest, proverSawChecks } = context;
  if (proverRequest || proverSawChecks || !hasProver(settings)) return false;
  const isKept =
    !inherited.hasSpoken && plan?.hash === inherited.frozen?.plan.hash && plan?.contract.criteria.length !== 0;
  return !isKept && regressionsOf(context).length > 0;
}

export function showingChecksToProver(context: ForgeContext): Partial<ForgeContext> {
  const advice = "This was not known when you wrote the draft. Unless the task makes it obsolete, give the draft again";
  const faults = regressionsOf(context).map((gap) => ({ ...gap, reason: `${gap.reason}. ${advice}` }));
  return { correction: { faults }, proverSawChecks: true, uncountedDrafts: context.drafts };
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
