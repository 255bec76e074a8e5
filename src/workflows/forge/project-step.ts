import type { ForgeEvent } from "../../../machines/forge/events.ts";
import type { EarlierResult } from "../../../machines/forge/records.ts";
import { runFrozenPass } from "../../checks/frozen-pass.ts";
import { reveal } from "../../evidence/concealment.ts";
import type { ForgeState } from "../../evidence/current-run.ts";
import { earlierCriteria, type TaskCriteria } from "../../gate/branch/earlier-criteria.ts";
import { runProjectChecks } from "../checking/project-checks.ts";
import { requireConsent } from "./consent.ts";
import type { ForgeJob } from "./job.ts";
import { startOfWork } from "./passes.ts";
import { hideNeeds } from "./plan-file.ts";

/** What no plan can leave out: the project's own checks, and the criteria of the branch's earlier proofs. */
export async function checkProject(job: ForgeJob): Promise<ForgeEvent> {
  const { run, signal, artifacts } = job;
  const { project, context } = run;
  const tasks = await earlierTasks(run);
  await requireConsent(job, ...tasks.map(({ contract }) => contract));
  const projectChecks = await runProjectChecks(project, {
    baseTree: context.base.tree,
    tree: context.tree,
    sinceMs: startOfWork(run),
    signal,
    store: (name, content) => artifacts.writeVerbatim(["validation-artifacts", `project/${name}`], content),
  });
  const earlier: EarlierResult[] = [];
  for (const task of tasks) earlier.push(...(await runEarlier(job, task)));
  return { type: "project.checked", projectChecks, earlier };
}

/** Ready to run. A criterion that compares with `$BASE` speaks of its own task's change, and so of no later one. */
export async function earlierTasks(run: ForgeState): Promise<TaskCriteria[]> {
  return (await earlierCriteria(run)).flatMap((task) => {
    const contract = reveal(run.project, task.contract);
    const criteria = contract.criteria.filter((criterion) => !/\bBASE\b/.test(JSON.stringify(criterion)));
    return criteria.length > 0 ? [{ ...task, contract: { ...contract, criteria } }] : [];
  });
}

/** Only a failure's capture is kept, or each proof would grow with the number before it. */
async function runEarlier(
  { run, signal, artifacts }: ForgeJob,
  { runId, contract }: TaskCriteria,
): Promise<EarlierResult[]> {
  const { project, context } = run;
  hideNeeds(contract);
  const files = new Map<string, string | Uint8Array>();
  const { results } = await runFrozenPass(project, {
    tree: context.tree,
    baseTree: context.base.tree,
    contract,
    timeoutSeconds: project.config.timeouts.check,
    signal,
    async store(name, content) {
      files.set(name, content);
      return name;
    },
  });
  const kept = new Map<string, string>();
  for (const name of new Set(results.filter(({ status }) => status !== "PASS").map(({ capture }) => capture))) {
    kept.set(
      name,
      await artifacts.writeVerbatim(["validation-artifacts", `earlier/${runId}/${name}`], files.get(name) ?? ""),
    );
  }
  return results.map(({ id, status, reason, capture }, index) => ({
    id: `${runId}/${id}`,
    claim: contract.criteria[index]?.claim ?? "",
    status,
    reason,
    capture: kept.get(capture) ?? "",
  }));
}
