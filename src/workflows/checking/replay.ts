import { hasPassed } from "../../../machines/forge/failures.ts";
import type { ForgeState } from "../../evidence/current-run.ts";
import { baseForProvedTask, criteriaInForce } from "../../gate/branch/earlier-criteria.ts";
import type { BranchStanding } from "../../gate/branch/standing.ts";
import { runFacts } from "../../gate/facts.ts";
import { fingerprint } from "../../git/fingerprint.ts";
import { resolveRevision } from "../../git/git.ts";
import { baseTree as baseTreeOf } from "../../git/tree-files.ts";
import { hasTree, treeOfRef } from "../../git/tree-store.ts";
import { readPosition } from "../../git/trunk.ts";
import { whileHolding } from "../../project/holder.ts";
import type { Project } from "../../project/project.ts";
import { runnableContract } from "../forge/plan-file.ts";
import { probesContract } from "../forge/passes.ts";
import { canRunHere, leftToAuthor, runEarlierTasks } from "./earlier-tasks.ts";
import { runStandalonePass, type StandalonePass } from "./standalone-pass.ts";
import { type Holding, holdToProjectChecks } from "./project-checks.ts";

/** Runs a completed run's criteria again, the probes that passed and the project's checks. The evidence is not written to. */
export function replayRun(run: ForgeState, signal: AbortSignal): Promise<StandalonePass> {
  const { project, context } = run;
  return whileHolding(project, "verify --replay", async () => {
    const tree = await fingerprint(project, { keep: true });
    const contract = runnableContract(run);
    const task = { runId: run.id, contract, local: runFacts(run).local };
    const all = [contract.criteria, probesContract(run).criteria.filter(({ id }) => hasPassed(context.probing, id))];
    const groups = all.map((checks) => checks.filter((check) => canRunHere(project, task, check)));
    const left = all.flat().filter((check) => !canRunHere(project, task, check));
    const whole = { ...contract, criteria: groups.flat() };
    const baseTree = await baseForProvedTask(project, { runId: run.id, contract: whole }, tree);
    const passes: StandalonePass[] = [{ ok: true, tree, sandboxed: true, results: left.map(leftToAuthor) }];
    for (const criteria of groups.filter((checks) => checks.length > 0))
      passes.push(await runStandalonePass(project, { ...contract, criteria }, { signal, baseTree }));
    const trees = { baseTree: await treeBefore(run), tree };
    return andProjectChecks(project, passes, { ...trees, edits: contract.edits, afresh: true, signal });
  });
}

/** Runs the criteria of every task of the branch, and the project's checks, on the code as it is now. */
export function replayBranch(
  project: Project,
  { proofs, base, uncovered }: BranchStanding,
  signal: AbortSignal,
): Promise<StandalonePass> {
  return whileHolding(project, "verify --replay", async () => {
    const tree = await fingerprint(project, { keep: true });
    const tasks = await criteriaInForce(project, proofs, { base, tree });
    const { left, ...pass } = await runEarlierTasks(project, tasks, { tree, signal });
    const passes = [{ ...pass, results: [...pass.results, ...left] }];
    const trees = { baseTree: (await treeOfRef(project, base)).tree, tree };
    // Nothing here says which tests a change with no proof makes obsolete, as in a merge queue.
    const edits = uncovered.length > 0 ? undefined : proofs.flatMap(({ facts }) => facts.contract?.edits ?? []);
    // In CI a proof may have run these very checks a moment ago.
    const afresh = !project.target;
    return andProjectChecks(project, passes, { ...trees, edits, afresh, signal });
  });
}

/** A clone lacks the run's own base tree, and after a rebase also the commit. What is checked out then stands for it. */
async function treeBefore({ project, context: { base } }: ForgeState): Promise<string> {
  if (await hasTree(project, base.tree)) return base.tree;
  const commit = base.commit && (await resolveRevision(project, `${base.commit}^{commit}`));
  return baseTreeOf(project, commit || readPosition(project).forkPoint);
}

async function andProjectChecks(project: Project, passes: StandalonePass[], options: Holding): Promise<StandalonePass> {
  const checks = await holdToProjectChecks(project, options);
  return {
    ok: passes.every(({ ok }) => ok) && checks.ok,
    tree: options.tree,
    sandboxed: passes.every(({ sandboxed }) => sandboxed),
    results: [...passes.flatMap(({ results }) => results), ...checks.results],
    notes: checks.notes,
  };
}
