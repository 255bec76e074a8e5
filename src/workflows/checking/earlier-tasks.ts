// Runs the checks of completed tasks on a later tree. A build or a service is paid for once, however many tasks need it.
import { canonical } from "../../../machines/forge/amendments.ts";
import type { Criterion } from "../../../machines/schemas/plan.ts";
import { hasLocalFolder } from "../../evidence/run-ids.ts";
import { mentionsBase, type TaskCriteria, treeWithout } from "../../gate/branch/earlier-criteria.ts";
import type { Project } from "../../project/project.ts";
import { runStandalonePass, type StandalonePass, type StandalonePassOptions } from "./standalone-pass.ts";

const ONLY_FOR_AUTHOR =
  "It needs a variable, an ignored file, the network or an old version of a file that only its author has.";

/** Each check goes by `<run>/<id>`. Those that cannot run here are `left`, and count neither way. */
interface EarlierPass extends StandalonePass {
  left: StandalonePass["results"];
}

export async function runEarlierTasks(
  project: Project,
  tasks: TaskCriteria[],
  options: StandalonePassOptions & { tree: string },
): Promise<EarlierPass> {
  const groups = new Map<string, { tasks: TaskCriteria[]; baseTree?: string }>();
  const left: EarlierPass["left"] = [];
  for (const task of tasks) {
    const { runId, contract } = task;
    const baseTree = mentionsBase(contract) ? await treeWithout(project, options.tree, task.links) : undefined;
    const criteria = contract.criteria.filter(
      (check) => canRunHere(project, task, check) && (baseTree || !mentionsBase(check)),
    );
    for (const { id, claim } of contract.criteria.filter((check) => !criteria.includes(check))) {
      left.push(leftToAuthor({ id: `${runId}/${id}`, claim }));
    }
    if (criteria.length === 0) continue;
    const { prepare, services, network, needs, freshScratch } = contract;
    const key = canonical([prepare, services, network, needs, freshScratch, baseTree]);
    groups.set(key, {
      baseTree,
      tasks: [...(groups.get(key)?.tasks ?? []), { ...task, contract: { ...contract, criteria } }],
    });
  }

  const results = new Map<string, StandalonePass["results"][number]>();
  let sandboxed = true;
  const run = async (some: TaskCriteria[], baseTree: string | undefined): Promise<void> => {
    const pass = await runTogether(project, some, { ...options, baseTree });
    for (const result of pass.results) results.set(result.id, result);
    sandboxed &&= pass.sandboxed;
  };
  for (const group of groups.values()) {
    await run(group.tasks, group.baseTree);
    // The first met a fresh copy. A later one may only have tripped over what another task's checks left in it.
    for (const task of group.tasks.slice(1)) {
      const hasFailed = task.contract.criteria.some(({ id }) => results.get(`${task.runId}/${id}`)?.status === "FAIL");
      if (hasFailed) await run([task], group.baseTree);
    }
  }
  const ok = [...results.values()].every(({ status }) => status === "PASS");
  return { ok, tree: options.tree, sandboxed, results: [...results.values()], left };
}

export function leftToAuthor({ id, claim }: Pick<Criterion, "id" | "claim">): StandalonePass["results"][number] {
  return { id, claim, status: "NOT_RUN", reason: ONLY_FOR_AUTHOR, capture: "" };
}

export function canRunHere(
  project: Project,
  { runId, contract, local }: Omit<TaskCriteria, "links">,
  { id }: Criterion,
): boolean {
  const isLocal = local.includes(id) || contract.needs.length > 0 || (contract.network && project.target?.hasKey);
  return !isLocal || hasLocalFolder(project, runId);
}

async function runTogether(
  project: Project,
  tasks: TaskCriteria[],
  options: StandalonePassOptions,
): Promise<StandalonePass> {
  const checks = tasks.flatMap(({ runId, contract }) => contract.criteria.map((check) => ({ runId, check })));
  // An id is also the name of a file.
  const criteria = checks.map(({ runId, check }) => ({ ...check, id: `${runId}.${check.id}` }));
  const pass = await runStandalonePass(project, { ...(tasks[0] as TaskCriteria).contract, criteria }, options);
  const results = pass.results.map((result, at) => ({ ...result, id: `${checks[at]?.runId}/${checks[at]?.check.id}` }));
  return { ...pass, results };
}
