import type { Contract } from "../../../machines/schemas/plan.ts";
import { openAttempt } from "../../evidence/attempts.ts";
import { reveal } from "../../evidence/concealment.ts";
import { type ForgeState, ifWhole } from "../../evidence/current-run.ts";
import { startOf } from "../../evidence/journal-start.ts";
import { listProofIds } from "../../evidence/run-ids.ts";
import { versionsIn } from "../../git/file-versions.ts";
import { gitNow } from "../../git/git.ts";
import { type PrivateIndex, withPrivateIndex } from "../../git/private-index.ts";
import { readPosition } from "../../git/trunk.ts";
import type { Project } from "../../project/project.ts";
import { isUndone } from "./chain.ts";
import { attemptIdsOf, type BranchProof, proofIdsSince, readProofs, taskIdOf } from "./proofs.ts";

/** The search for a session's proofs, newest first, stops after this many that are not its own. */
const MOST_OF_OTHERS = 10;

export interface TaskCriteria {
  /** The task's latest proof. */
  runId: string;
  task: string;
  /** With its secrets put back so that it can be run. It must not be written into the evidence. */
  contract: Contract;
}

/** What the other tasks of the run's branch hold it to. On the trunk, those are its session's and those that it was merged with. */
export async function earlierCriteria(run: ForgeState): Promise<TaskCriteria[]> {
  const { project, context } = run;
  const { forkPoint } = readPosition(project);
  const ids = forkPoint
    ? proofIdsSince(project, forkPoint)
    : [...new Set([...ofSession(run), ...mergedWith(run)])].sort();
  if (ids.length === 0) return [];
  const { proofs } = await readProofs(project, ids, []);
  const all = await withPrivateIndex(project, {}, (index) => criteriaInForce(index, proofs, context.base.tree));
  return all.filter(({ runId }) => !attemptIdsOf(run).includes(runId));
}

/** Each task's criteria, less those that another retired. A task that `tree` has undone altogether has none. */
export async function criteriaInForce(
  index: PrivateIndex,
  proofs: BranchProof[],
  tree: string,
): Promise<TaskCriteria[]> {
  const tasks = new Map<string, BranchProof[]>();
  for (const proof of proofs) tasks.set(taskIdOf(proof.run), [...(tasks.get(taskIdOf(proof.run)) ?? []), proof]);
  const versionOf = await versionsIn(index, tree);
  const standing: ForgeState[] = [];
  for (const ofTask of tasks.values()) {
    const links = ofTask.flatMap((proof) => [...proof.links]);
    let isStanding = false;
    for (const [path, link] of links) isStanding ||= !(await isUndone(index, link, versionOf(path)));
    if (isStanding) standing.push(...ofTask.slice(-1).map(({ run }) => run));
  }
  const retired = new Set(
    standing.flatMap(({ context }) => context.plan?.amendments.map(({ subject }) => subject) ?? []),
  );
  return standing.flatMap((run) => {
    const { task, plan } = run.context;
    const contract = plan && reveal(run.project, plan.contract);
    const criteria = contract?.criteria.filter(
      ({ id }) => !attemptIdsOf(run).some((runId) => retired.has(`${runId}/${id}`)),
    );
    return contract && criteria?.length ? [{ runId: run.id, task, contract: { ...contract, criteria } }] : [];
  });
}

function ofSession({ project, context }: ForgeState): string[] {
  const { session } = context.settings.options;
  if (session === undefined) return [];
  const own: string[] = [];
  let others = 0;
  for (const id of listProofIds(project).sort().reverse()) {
    if (startOf(project, id)?.settings.options.session === session) own.push(id);
    else if (++others === MOST_OF_OTHERS) break;
  }
  return own;
}

/** For a renewal on the trunk: the proofs that arrived since the task began, less those that the remote has already. */
function mergedWith({ project, context }: ForgeState): string[] {
  const first = context.inherited.history.find(({ status }) => status === "COMPLETE");
  if (!context.inherited.renews || !first) return [];
  const published = gitNow(project, ["merge-base", "HEAD", "@{upstream}"])?.trim() ?? null;
  const began = baseCommitOf(project, first.runId) ?? context.base.commit;
  const unpublished = new Set(proofIdsSince(project, published));
  return proofIdsSince(project, began).filter((id) => unpublished.has(id));
}

function baseCommitOf(project: Project, runId: string): string | undefined {
  const commit = ifWhole(() => openAttempt(project, runId))?.context.base.commit;
  return commit && gitNow(project, ["cat-file", "-e", "--end-of-options", commit]) !== undefined ? commit : undefined;
}
