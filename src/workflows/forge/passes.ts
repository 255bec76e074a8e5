import type { Pass } from "../../../machines/forge/records.ts";
import type { Contract } from "../../../machines/schemas/plan.ts";
import type { Probe } from "../../../machines/schemas/replies.ts";
import { type FrozenPassOptions, runFrozenPass } from "../../checks/frozen-pass.ts";
import { reveal } from "../../evidence/concealment.ts";
import type { ForgeState } from "../../evidence/current-run.ts";
import { baseForProvedTask } from "../../gate/branch/without-task.ts";
import { ignoredStamp, isInEveryCloneOf } from "../../sandbox/ignored-files.ts";
import { lockfilesWithLostDependencies } from "../../sandbox/lockfiles.ts";
import { planOf } from "../../../machines/forge/context.ts";
import { requireConsent } from "./consent.ts";
import type { ForgeJob } from "./job.ts";
import { runnableContract } from "./plan-file.ts";
import { timeOfRun } from "../../evidence/run-ids.ts";

/** The plan's `prepare` and services around these scripts, which take the place of its criteria. */
export function contractOfProbes({ project, context }: ForgeState, probes: (Probe & { id: string })[]): Contract {
  const criteria = probes.map(({ id, ...probe }) => ({ id, kind: "change" as const, ...reveal(project, probe) }));
  return { ...runnableContract(project, planOf(context)), freshScratch: true, criteria };
}

/** A pass on the tree under judgement. Its captures go under `prefix` in the run's validation artifacts. */
export function passOnWork(job: ForgeJob, contract: Contract, prefix: string): Promise<Pass> {
  return passOn(job, job.run.context.tree, contract, prefix);
}

export async function passOnBase(job: ForgeJob, contract: Contract, prefix: string): Promise<Pass> {
  const { project, context } = job.run;
  const sinceMs = startOfWork(job.run);
  const [pass, ignored, lost] = await Promise.all([
    passOn(job, context.base.tree, contract, prefix),
    ignoredStamp(project),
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

/** With only the git-ignored files that a fresh clone would have. Nothing of it is kept. */
export function passAsInClone(job: ForgeJob, contract: Contract): Promise<Pass> {
  const { project, context } = job.run;
  return passOn(job, context.tree, contract, "", {
    keepsIgnored: isInEveryCloneOf(project),
    store: async (name) => name,
  });
}

async function passOn(
  job: ForgeJob,
  tree: string,
  contract: Contract,
  prefix: string,
  more: Partial<FrozenPassOptions> = {},
): Promise<Pass> {
  if (contract.criteria.length === 0) return { results: [] };
  await requireConsent(job, contract);
  const { project, context } = job.run;
  const { renews } = context.inherited;
  // A renewal's base tree holds the work, and `$BASE` must not.
  const withoutWork = renews && (await baseForProvedTask(project, { runId: renews.runId, contract }, context.tree));
  return runFrozenPass(project, {
    tree,
    baseTree: withoutWork ?? context.base.tree,
    contract,
    timeoutSeconds: project.config.timeouts.check,
    signal: job.signal,
    store: (name, content) => job.artifacts.writeVerbatim(["validation-artifacts", prefix + name], content),
    ...more,
  });
}
