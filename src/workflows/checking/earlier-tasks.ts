// Runs the checks of completed tasks on a later tree. A build or a service is paid for once, however many tasks need it.
import { canonical } from "../../../machines/forge/amendments.ts";
import type { Contract, Criterion } from "../../../machines/schemas/plan.ts";
import { hasLocalFolder } from "../../evidence/run-ids.ts";
import { mentionsBase, type TaskCriteria, treeWithout } from "../../gate/branch/earlier-criteria.ts";
import type { Project } from "../../project/project.ts";
import { runStandalonePass, type StandalonePass, type StandalonePassOptions } from "./standalone-pass.ts";

const ONLY_FOR_AUTHOR =
  "It needs a variable, an ignored file, the network or an old version of a file that only its author has.";

type Result = StandalonePass["results"][number];

/** Each check goes by `<run>/<id>`. Those that cannot run here are `left`, and count neither way. */
export async function runEarlierTasks(
  project: Project,
  tasks: TaskCriteria[],
  options: StandalonePassOptions & { tree: string },
): Promise<StandalonePass & { left: Result[] }> {
  const groups = new Map<string, { contracts: Contract[]; baseTree?: string }>();
  const left: Result[] = [];
  for (const task of tasks) {
    const { runId, contract } = task;
    const baseTree = mentionsBase(contract) ? await treeWithout(project, options.tree, task.links) : undefined;
    const criteria: Criterion[] = [];
    for (const check of contract.criteria) {
      const named = { ...check, id: `${runId}/${check.id}` };
      if (canRunHere(project, task, check) && (baseTree || !mentionsBase(check))) criteria.push(named);
      else left.push(leftToAuthor(named));
    }
    if (criteria.length === 0) continue;
    const { prepare, services, network, needs, freshScratch } = contract;
    const key = canonical([prepare, services, network, needs, freshScratch, baseTree]);
    groups.set(key, { baseTree, contracts: [...(groups.get(key)?.contracts ?? []), { ...contract, criteria }] });
  }

  const results = new Map<string, Result>();
  let sandboxed = true;
  const run = async (contracts: Contract[], baseTree: string | undefined): Promise<void> => {
    const checks = contracts.flatMap(({ criteria }) => criteria);
    // An id is also the name of a file.
    const criteria = checks.map((check) => ({ ...check, id: check.id.replace("/", ".") }));
    const together = { ...(contracts[0] as Contract), criteria };
    const pass = await runStandalonePass(project, together, { ...options, baseTree });
    for (const [at, { id }] of checks.entries()) results.set(id, { ...(pass.results[at] as Result), id });
    sandboxed &&= pass.sandboxed;
  };
  for (const { contracts, baseTree } of groups.values()) {
    await run(contracts, baseTree);
    // The first met a fresh copy. A later one may only have tripped over what another task's checks left in it.
    for (const contract of contracts.slice(1)) {
      if (contract.criteria.some(({ id }) => results.get(id)?.status === "FAIL")) await run([contract], baseTree);
    }
  }
  const ok = [...results.values()].every(({ status }) => status === "PASS");
  return { ok, tree: options.tree, sandboxed, results: [...results.values()], left };
}

export function leftToAuthor({ id, claim }: Pick<Criterion, "id" | "claim">): Result {
  return { id, claim, status: "NOT_RUN", reason: ONLY_FOR_AUTHOR, capture: "" };
}

export function canRunHere(project: Project, task: Omit<TaskCriteria, "links">, { id }: Criterion): boolean {
  const { runId, contract, local } = task;
  const isLocal = local.includes(id) || contract.needs.length > 0 || (contract.network && project.target?.hasKey);
  return !isLocal || hasLocalFolder(project, runId);
}
