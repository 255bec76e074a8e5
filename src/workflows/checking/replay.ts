import { planOf, probeId } from "../../../machines/forge/context.ts";
import type { Criterion } from "../../../machines/schemas/plan.ts";
import { reveal } from "../../evidence/concealment.ts";
import type { ForgeState } from "../../evidence/current-run.ts";
import { criteriaInForce } from "../../gate/branch/earlier-criteria.ts";
import type { BranchStanding } from "../../gate/branch/standing.ts";
import { baseForProvedTask } from "../../gate/branch/without-task.ts";
import { fingerprint } from "../../git/fingerprint.ts";
import { withPrivateIndex } from "../../git/private-index.ts";
import { whileHolding } from "../../project/holder.ts";
import type { Project } from "../../project/project.ts";
import { runnableContract } from "../forge/plan-file.ts";
import { type LonePass, runLonePass } from "./lone-pass.ts";

/** Runs a completed run's criteria again, and then the probes that passed. The evidence is not written to. */
export function replayRun(run: ForgeState, signal: AbortSignal): Promise<LonePass> {
  const { project, context } = run;
  return whileHolding(project, "verify --replay", async () => {
    const tree = await fingerprint(project, { keep: true });
    const contract = runnableContract(project, planOf(context));
    const groups = [contract.criteria, passedProbes(run)].filter((criteria) => criteria.length > 0);
    const whole = { ...contract, criteria: groups.flat() };
    const baseTree = await baseForProvedTask(project, { runId: run.id, contract: whole }, tree);
    const passes: LonePass[] = [];
    for (const criteria of groups)
      passes.push(await runLonePass(project, { ...contract, criteria }, { signal, baseTree }));
    return together(tree, passes);
  });
}

/** Runs the criteria of every task of the branch on the code as it is now. */
export function replayBranch(project: Project, { proofs }: BranchStanding, signal: AbortSignal): Promise<LonePass> {
  return whileHolding(project, "verify --replay", async () => {
    const tree = await fingerprint(project, { keep: true });
    const passes: LonePass[] = [];
    for (const task of await withPrivateIndex(project, {}, (index) => criteriaInForce(index, proofs, tree))) {
      const baseTree = await baseForProvedTask(project, task, tree);
      const pass = await runLonePass(project, task.contract, { signal, baseTree });
      passes.push({
        ...pass,
        results: pass.results.map((result) => ({ ...result, id: `${task.runId}/${result.id}` })),
      });
    }
    return together(tree, passes);
  });
}

function together(tree: string, passes: LonePass[]): LonePass {
  return {
    ok: passes.every(({ ok }) => ok),
    tree,
    sandboxed: passes.every(({ sandboxed }) => sandboxed),
    results: passes.flatMap(({ results }) => results),
  };
}

function passedProbes({ project, context }: ForgeState): Criterion[] {
  return (context.probes ?? [])
    .map((probe, index) => ({ id: probeId(index), kind: "change" as const, ...reveal(project, probe) }))
    .filter((probe) => context.probing?.results.some(({ id, status }) => id === probe.id && status === "PASS"));
}
