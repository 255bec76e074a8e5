// What the passes of an attempt hold against the plan or the work.
import type { Vote } from "../schemas/verdict.ts";
import type { CheckResult, Trouble } from "../schemas/results.ts";
import { judgeProjectChecks, type ProjectChecksJudgement } from "../project-checks.ts";
import { planFaultsInBaseline } from "../blame.ts";
import { type ForgeContext, probeId } from "./context.ts";
import { failure, type Gap, missing, type Pass } from "./records.ts";

export function resultOf(pass: Pass | undefined, id: string): CheckResult | undefined {
  return pass?.results.find((result) => result.id === id);
}

export function hasPassed(pass: Pass | undefined, id: string): boolean {
  return resultOf(pass, id)?.status === "PASS";
}

/** The ids in `expected` that have no passing result. */
function unproven(expected: string[], pass: Pass | undefined): Gap[] {
  return expected.filter((id) => !hasPassed(pass, id)).map((id) => gapOf(id, resultOf(pass, id)));
}

function gapOf(id: string, result: CheckResult | undefined): Gap {
  if (!result) return missing(id, "it was never run");
  return (result.status === "NOT_RUN" ? missing : failure)(id, result.reason, result.capture);
}

export function failingCriteria({ plan, validation }: ForgeContext): Gap[] {
  return unproven(plan?.contract.criteria.map(({ id }) => id) ?? [], validation);
}

export function failingProbes({ probes, probing }: ForgeContext): Gap[] {
  return unproven(probes?.map((_, index) => probeId(index)) ?? [], probing);
}

/** A renewal's base tree already holds the work, so its criteria pass there too. */
export function hasBefore({ inherited: { renews, frozen } }: ForgeContext): boolean {
  return !(renews && frozen?.plan.contract.criteria.length);
}

/** The `change` criteria that pass in a pass on the base tree. Where "before" is not known, that shows nothing. */
export function passingBefore({ plan }: ForgeContext, before: Pass | undefined): Gap[] {
  if (before?.lostDependencies) return [];
  const reason = "it passes before the change, so it cannot show that the change was made";
  const idle = plan?.contract.criteria.filter(({ id, kind }) => kind === "change" && hasPassed(before, id)) ?? [];
  return idle.map(({ id }) => failure(id, reason, resultOf(before, id)?.capture));
}

/** Criteria that tell nothing about the change: on the base tree a `change` must fail and a `preserve` must pass. */
export function baselineFaults(context: ForgeContext): Gap[] {
  if (!hasBefore(context)) return [];
  const { plan, baseline } = context;
  const unsound = (plan?.contract.criteria ?? []).flatMap(({ id, kind }) => {
    const result = resultOf(baseline, id);
    if (!result) return [gapOf(id, result)];
    if (kind !== "preserve" || result.status !== "FAIL" || baseline?.lostDependencies) return [];
    return [{ ...gapOf(id, result), reason: `it is marked preserve but fails before the change: ${result.reason}` }];
  });
  const broken = plan && baseline && !baseline.lostDependencies ? planFaultsInBaseline(plan.contract, baseline) : [];
  return [...broken.map(gapOfPlanFault), ...passingBefore(context, baseline), ...unsound];
}

export function gapOfPlanFault({ subject, reason, capture }: Trouble): Gap {
  return failure(subject, reason, capture);
}

export function projectJudgement({ projectChecks, plan }: ForgeContext): ProjectChecksJudgement {
  return judgeProjectChecks(projectChecks ?? { checks: [], lostLockfiles: [] }, plan?.contract.edits);
}

/** Without a plan, only what no plan could excuse. */
export function failingProjectChecks(context: ForgeContext): Gap[] {
  return projectJudgement(context).against.map((result) => gapOf(result.id, result));
}

/** The criteria of earlier proofs that fail, and that the plan does not retire. */
function failingEarlierCriteria({ earlier = [], plan }: ForgeContext): Gap[] {
  return earlier
    .filter(({ id, status }) => status !== "PASS" && !plan?.amendments.some(({ subject }) => subject === id))
    .map((result) => ({
      ...gapOf(result.id, result),
      reason: `an earlier task proved "${result.claim}", but now ${result.reason}`,
    }));
}

/** The scripts of this vote's blockers that failed on the work. */
export function defectsShownBy({ scripts = [] }: ForgeContext, { role, blockers }: Vote): Gap[] {
  return scripts
    .filter((script) => script.role === role && blockers.some(({ run }) => run === script.probe.run))
    .flatMap(({ result }) => (result.status === "FAIL" ? gapOf(result.id, result) : []));
}

export function regressionsOf(context: ForgeContext): Gap[] {
  return [...failingProjectChecks(context), ...failingEarlierCriteria(context)];
}

/** Everything that validation holds against the work, short of the probes. */
export function validationGaps(context: ForgeContext): Gap[] {
  return [...failingCriteria(context), ...regressionsOf(context), ...passingBefore(context, context.before)];
}
