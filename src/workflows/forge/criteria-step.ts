import { canonical } from "../../../machines/forge/amendments.ts";
import { keepsFrozenContract, needsExecution } from "../../../machines/forge/conditions.ts";
import { hasBefore, passingBefore, resultOf } from "../../../machines/forge/failures.ts";
import { planOf } from "../../../machines/forge/context.ts";
import type { ForgeEvent } from "../../../machines/forge/events.ts";
import type { Pass } from "../../../machines/forge/records.ts";
import type { Contract, Criterion } from "../../../machines/schemas/plan.ts";
import { sha256 } from "../../hash.ts";
import { ignoredChangedSince, ignoredStamp } from "../../sandbox/ignored-files.ts";
import type { ForgeJob } from "./job.ts";
import { withLocalChecks } from "./local-checks.ts";
import { passOnBase, passOnWork, startOfTask } from "./passes.ts";
import { runnableContract } from "./plan-file.ts";

const PASSES_OF_A_FLAKY_CHECK = 3;
const MOST_NAMED = 50;

export async function runCriteria(job: ForgeJob): Promise<ForgeEvent> {
  const { project, context } = job.run;
  const contract = runnableContract(project, planOf(context));
  const first = await passOnWork(job, contract, "");
  const flaky = flakyIn(job, first);
  const pass = flaky.length > 0 ? await repeated(job, contract, first) : first;
  const isDue = hasBefore(context) && pass.results.length > 0 && allPass(pass) && !(await baselineIsCurrent(job));
  const before = isDue ? await passOnBase(job, contract, "before/") : undefined;
  const isIdle = passingBefore(context, before).length > 0;
  const changed = isIdle ? await ignoredChangedSince(project, startOfTask(job.run)) : undefined;
  return {
    type: "criteria.ran",
    pass: allPass(pass) && !isIdle ? await withLocalChecks(job, contract, pass) : pass,
    before,
    changedIgnored: changed?.slice(0, MOST_NAMED),
    flaky: flaky.length > 0 ? flaky : undefined,
  };
}

/** Before and after must differ by the diff alone. Any work since the baseline may have changed what git does not see. */
async function baselineIsCurrent({ run: { project, context } }: ForgeJob): Promise<boolean> {
  if (keepsFrozenContract(context) || (context.kind === "forge" && needsExecution(context))) return false;
  return (await ignoredStamp(project)) === context.baseline?.ignored;
}

/** The same for a check under another id or claim. */
export function hashOfCheck({ id: _id, claim: _claim, ...check }: Criterion): string {
  return sha256(canonical(check)).slice(0, 16);
}

function flakyIn({ run: { context } }: ForgeJob, pass: Pass): string[] {
  const { failures } = context.inherited;
  if (failures?.tree !== context.tree) return [];
  return planOf(context)
    .contract.criteria.filter((criterion) => failures.checks.includes(hashOfCheck(criterion)))
    .flatMap(({ id }) => (resultOf(pass, id)?.status === "PASS" ? [id] : []));
}

/** The first pass that fails, or `first` if none does. All the criteria run, since one may rely on those before it. */
async function repeated(job: ForgeJob, contract: Contract, first: Pass): Promise<Pass> {
  if (!allPass(first)) return first;
  for (let count = 2; count <= PASSES_OF_A_FLAKY_CHECK; count++) {
    const again = await passOnWork(job, contract, `repeat-${count}/`);
    if (!allPass(again)) return again;
  }
  return first;
}

function allPass({ results }: Pass): boolean {
  return results.every(({ status }) => status === "PASS");
}
