import { hasPassed } from "../../../machines/forge/failures.ts";
import type { Pass } from "../../../machines/forge/records.ts";
import type { Contract, Criterion } from "../../../machines/schemas/plan.ts";
import type { Probe } from "../../../machines/schemas/replies.ts";
import { type FrozenPassOptions, runFrozenPass } from "../../checks/frozen-pass.ts";
import { reveal } from "../../evidence/concealment.ts";
import type { ForgeState } from "../../evidence/current-run.ts";
import { baseForProvedTask } from "../../gate/branch/earlier-criteria.ts";
import { ignoredEntries, ignoredStamp, isInEveryCloneOf } from "../../sandbox/ignored-files.ts";
import { lockfilesWithLostDependencies } from "../../sandbox/lockfiles.ts";
import { probeId } from "../../../machines/forge/context.ts";
import { requireConsent } from "./consent.ts";
import type { ForgeJob } from "./job.ts";
import { runnableContract } from "./plan-file.ts";
import { timeOfRun } from "../../evidence/run-ids.ts";
import { homePathIn } from "../../checks/plan/portability.ts";
import { commitsProofs } from "../../evidence/proof/committed.ts";
import { EnvironmentError } from "../../errors.ts";

type PassChanges = Partial<FrozenPassOptions>;

/** The plan's `prepare` and services around these scripts, which take the place of its criteria. */
export function probesContract(run: ForgeState, probes: Probe[] = run.context.probes ?? [], idOf = probeId): Contract {
  const criteria = probes.map((one, at): Criterion => ({ id: idOf(at), kind: "change", ...reveal(run.project, one) }));
  return { ...runnableContract(run), freshScratch: true, criteria };
}

export async function passOnBase(job: ForgeJob, contract: Contract, prefix: string): Promise<Pass> {
  const { project, context } = job.run;
  const sinceMs = startOfWork(job.run);
  const [pass, ignored, lost] = await Promise.all([
    runPass(job, contract, prefix, { tree: context.base.tree }),
    ignoredStamp(project, context.base.tree),
    lockfilesWithLostDependencies(project, { baseTree: context.base.tree, tree: context.tree, sinceMs }),
  ]);
  return { ...pass, ignored, lostDependencies: lost.length > 0 ? lost : undefined };
}

/** Not known for work that was done before its task began. */
export function startOfWork(run: ForgeState): number | undefined {
  const { kind, settings } = run.context;
  return kind === "forge" && !settings.options.workIsDone ? startOfTask(run) : undefined;
}

/** In milliseconds. A run's id is the time at which it began. */
export function startOfTask({ id, context }: ForgeState): number {
  return timeOfRun(context.inherited.history[0]?.runId ?? id);
}

/** On the tree under judgement, unless `more` names another. Its captures go under `prefix` in the validation artifacts. */
export async function runPass(job: ForgeJob, contract: Contract, prefix: string, more?: PassChanges): Promise<Pass> {
  if (contract.criteria.length === 0) return { results: [] };
  await requireConsent(job, contract);
  const { project, context } = job.run;
  const { renews } = context.inherited;
  // A renewal's base tree holds the work, and `$BASE` must not.
  const withoutWork = renews && (await baseForProvedTask(project, { runId: renews.runId, contract }, context.tree));
  return runFrozenPass(project, {
    tree: context.tree,
    baseTree: withoutWork ?? context.base.tree,
    contract,
    timeoutSeconds: project.config.timeouts.check,
    signal: job.signal,
    store: (name, content) => job.artifacts.writeVerbatim(["validation-artifacts", prefix + name], content),
    ...more,
  });
}

/** The same pass, naming the checks that passed only here. A clone lacks the author's variables and git-ignored files. */
export async function withLocalChecks(job: ForgeJob, contract: Contract, pass: Pass): Promise<Pass> {
  const { project } = job.run;
  const passed = pass.results.flatMap(({ id, status }) => (status === "PASS" ? id : []));
  if (passed.length === 0 || project.target || !commitsProofs(project)) return pass;
  if (contract.needs.length > 0) return { ...pass, local: passed };
  const atHome = contract.criteria.flatMap((check) => ("run" in check && homePathIn(check.run) ? check.id : []));
  if ((await ignoredEntries(project, job.run.context.tree)).every(isInEveryCloneOf(project)))
    return { ...pass, local: atHome };
  // With only the git-ignored files that a fresh clone would have. Nothing of this pass is kept.
  const asInClone = { keepsIgnored: isInEveryCloneOf(project), store: async (name: string) => name };
  const inClone = await runPass(job, contract, "", asInClone).catch((error: unknown): undefined => {
    if (!(error instanceof EnvironmentError)) throw error;
  });
  return { ...pass, local: passed.filter((id) => atHome.includes(id) || !hasPassed(inClone, id)) };
}
