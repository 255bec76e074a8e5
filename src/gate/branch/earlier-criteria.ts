// What completed tasks still hold later work to.
import type { Contract } from "../../../machines/schemas/plan.ts";
import { reveal } from "../../evidence/concealment.ts";
import type { ForgeState } from "../../evidence/current-run.ts";
import { storedAmong, treeWith, type Version, versionsIn } from "../../git/file-versions.ts";
import { isAncestor } from "../../git/trunk.ts";
import type { Project } from "../../project/project.ts";
import { type Link, reversed } from "./chain.ts";
import { comparing, type Comparison, type Sides } from "./comparison.ts";
import { attemptIdsOf, type Outline, outlinesOf } from "./outlines.ts";
import { type BranchProof, proofsOf } from "./proofs.ts";
import { MOST_TASKS_ON_TRUNK, unmergedSince } from "./unmerged.ts";

export interface TaskCriteria {
  /** The task's latest completed run. */
  runId: string;
  /** Its criteria and upheld probes, with its secrets put back so that it can be run. It must not go into the evidence. */
  contract: Contract;
  /** The ids of those that a fresh clone could not run. */
  local: string[];
  /** All that the task changed, oldest first. */
  links: Link[];
}

/** What the other tasks of the run's branch hold it to. */
export async function earlierCriteria({ project, context }: ForgeState): Promise<TaskCriteria[]> {
  const own = context.inherited.history.map(({ runId }) => runId);
  return comparing(project, { base: await unmergedSince(project), tree: context.tree }, async (comparison) => {
    const { proofs } = await proofsOf(comparison, async () => []);
    const tasks: TaskCriteria[] = [];
    for (const task of await criteriaInForce(project, proofs, comparison.sides)) {
      if (!own.includes(task.runId) && !(await wasUndoneIn(comparison, context.base.tree, task))) tasks.push(task);
    }
    return comparison.position.forkPoint ? tasks : tasks.slice(-MOST_TASKS_ON_TRUNK);
  });
}

/** Of the runs since the base: each task's checks, less those that were retired, and none of a task that is undone or merged. */
export async function criteriaInForce(project: Project, proofs: BranchProof[], sides: Sides): Promise<TaskCriteria[]> {
  const tasks = new Map<string, BranchProof[]>();
  for (const proof of await lessMerged(project, proofs, sides)) {
    const [taskId = ""] = attemptIdsOf(proof);
    tasks.set(taskId, [...(tasks.get(taskId) ?? []), proof]);
  }
  const standing = [...tasks.values()].filter((runs) =>
    runs.some(({ links, isUndone }) => links.length > 0 && !isUndone),
  );
  const retired = new Set(
    standing.flat().flatMap(({ facts }) => facts.report.amendments.map(({ subject }) => subject)),
  );
  return standing.flatMap((runs) => {
    const last = runs.at(-1) as BranchProof;
    const { contract, probes, local } = last.facts;
    const upheld = probes
      .filter((probe) => probe.upheld)
      .map(({ id, claim, run }) => ({ id, claim, run, kind: "change" as const }));
    const criteria = [...(contract?.criteria ?? []), ...upheld].filter(
      ({ id }) => !attemptIdsOf(last).some((runId) => retired.has(`${runId}/${id}`)),
    );
    if (!contract || criteria.length === 0) return [];
    return { runId: last.runId, contract: reveal(project, { ...contract, criteria }), local, links: linksOfTask(runs) };
  });
}

/** An attempt that renews none holds all of the task's change up to then. */
function linksOfTask(runs: Outline[]): Link[] {
  const whole = runs.findLastIndex(({ facts }) => !facts.report.renews);
  return runs.slice(Math.max(whole, 0)).flatMap(({ links }) => links);
}

/** In a release from `develop`, a run that a later one found merged was not held against it, and may have been replaced. */
async function lessMerged(project: Project, proofs: BranchProof[], { base, tree }: Sides): Promise<BranchProof[]> {
  let newest = base;
  for (const forkPoint of new Set(proofs.map(({ facts }) => facts.forkPoint))) {
    if (newest && forkPoint && isAncestor(project, newest, forkPoint) && isAncestor(project, forkPoint, "HEAD"))
      newest = forkPoint;
  }
  if (newest === base || newest === null) return proofs;
  const since = await comparing(project, { base: newest, tree }, (comparison) => proofsOf(comparison, async () => []));
  return proofs.filter(
    ({ runId, facts }) => facts.forkPoint === newest || since.proofs.some((proof) => proof.runId === runId),
  );
}

/** Lines that were undone before the run began, and that it wrote anew, are no longer the earlier task's. */
async function wasUndoneIn(comparison: Comparison, baseTree: string, { links }: TaskCriteria): Promise<boolean> {
  for (const link of links) if ((await comparison.presenceOf(link)) === "here") return false;
  const versionOf = await versionsIn(comparison.index, baseTree);
  for (const link of links) if (!(await comparison.holds(versionOf(link.path), reversed(link)))) return false;
  return true;
}

export function mentionsBase(part: unknown): boolean {
  return /\bBASE\b/.test(JSON.stringify(part));
}

/** Where later changes are in the way, a file is as it was before. Undefined where git no longer has that version. */
export function treeWithout(project: Project, tree: string, links: Link[]): Promise<string | undefined> {
  return comparing(project, { base: null, from: tree, tree, keep: true }, async (comparison) => {
    const without = new Map<string, Version>();
    for (const link of links.toReversed()) {
      const present = without.has(link.path) ? without.get(link.path) : (await comparison.versionsOf(link.path)).after;
      without.set(link.path, ((await comparison.apply(present, reversed(link))) ?? { version: link.before }).version);
    }
    const versions = [...without.values()];
    return versions.every(await storedAmong(comparison.index, versions))
      ? treeWith(comparison.index, tree, without)
      : undefined;
  });
}

/** `$BASE` for its checks on a later tree: that tree less the task. Undefined where the checks do not ask for one. */
export async function baseForProvedTask(
  project: Project,
  { runId, contract }: { runId: string; contract: Contract },
  tree: string,
): Promise<string | undefined> {
  if (!mentionsBase(contract)) return undefined;
  const completed = (ids: string[]): Outline[] =>
    [...outlinesOf(project, (id) => ids.includes(id))].filter(
      (run): run is Outline => run.facts?.report.overall === "COMPLETE",
    );
  return treeWithout(project, tree, linksOfTask(completed(completed([runId]).flatMap(attemptIdsOf)).reverse()));
}
