import type { ForgeEvent } from "../../../machines/forge/events.ts";
import type { EarlierResult } from "../../../machines/forge/records.ts";
import { runFrozenPass } from "../../checks/frozen-pass.ts";
import { checksToRun } from "../../checks/suites/checks-to-run.ts";
import { baseForProvedTask } from "../../gate/branch/without-task.ts";
import { earlierCriteria, type TaskCriteria } from "../../gate/branch/earlier-criteria.ts";
import { runProjectChecks } from "../checking/project-checks.ts";
import { showingChecks } from "./check-times.ts";
import { requireConsent } from "./consent.ts";
import type { ForgeJob } from "./job.ts";
import { startOfWork } from "./passes.ts";
import { hideNeeds } from "./plan-file.ts";
import { haltForObstacles, requireConsentToBaseChecks } from "./project-halts.ts";

/** What no plan can leave out: the project's own checks, and the criteria of the branch's earlier proofs. */
export async function checkProject(job: ForgeJob): Promise<ForgeEvent> {
  const { run, signal, artifacts } = job;
  const { project, context } = run;
  const tasks = await earlierCriteria(run);
  await requireConsent(job, ...tasks.map(({ contract }) => contract));
  const wanted = await checksToRun(project, context.base.tree, project.target ? "all" : "run");
  await requireConsentToBaseChecks(run, wanted.replaced);
  const checked = await showingChecks(job, (onCheck) =>
    runProjectChecks(project, wanted, {
      onCheck,
      unattended: context.settings.options.consented,
      triesNewTests: true,
      baseTree: context.base.tree,
      tree: context.tree,
      sinceMs: startOfWork(run),
      signal,
      store: (name, content) => artifacts.writeVerbatim(["validation-artifacts", `checks/${name}`], content),
    }),
  );
  haltForObstacles(run, checked);
  const earlier: EarlierResult[] = [];
  for (const task of tasks) earlier.push(...(await runEarlier(job, task)));
  return { type: "project.checked", projectChecks: checked.projectChecks, earlier };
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
    baseTree: await baseForProvedTask(project, { runId, contract }, context.tree),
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
