import { planOf, probeId } from "../../../machines/forge/context.ts";
import type { Criterion } from "../../../machines/schemas/plan.ts";
import { reveal } from "../../evidence/concealment.ts";
import type { ForgeState } from "../../evidence/current-run.ts";
import { whileHolding } from "../../project/holder.ts";
import { runnableContract } from "../forge/plan-file.ts";
import { type LonePass, leavingNoTrace, runLonePass } from "./lone-pass.ts";

/** Runs a completed run's criteria again, and then the probes that passed. The evidence is not written to. */
export function replay(run: ForgeState, signal: AbortSignal): Promise<LonePass> {
  const { project, context } = run;
  const contract = runnableContract(project, planOf(context));
  const probes = passedProbes(run);
  const pass = (criteria: Criterion[]): Promise<LonePass> =>
    runLonePass(project, { ...contract, criteria }, { signal, leftovers: context.leftovers });
  return whileHolding(project, "verify --replay", () =>
    leavingNoTrace(project, context.leftovers, async () => {
      const checked = await pass(contract.criteria);
      if (!checked.ok || probes.length === 0) return checked;
      const probed = await pass(probes);
      return { ...probed, results: [...checked.results, ...probed.results] };
    }),
  );
}

function passedProbes({ project, context }: ForgeState): Criterion[] {
  return (context.probes ?? [])
    .map((probe, index) => ({ id: probeId(index), kind: "change" as const, ...reveal(project, probe) }))
    .filter((probe) => context.probing?.results.some(({ id, status }) => id === probe.id && status === "PASS"));
}
