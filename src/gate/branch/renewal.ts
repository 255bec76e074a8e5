// What is left to judge of a completed task after a rebase, a merge or a squash.
import type { Base, Inheritance } from "../../../machines/forge/records.ts";
import type { ForgeState } from "../../evidence/current-run.ts";
import { lastShared, toText, unlessGitFails } from "../../git/git.ts";
import { rawPathOf, treeChanges } from "../../git/tree-changes.ts";
import { isInFolders, ownFolders } from "../../git/checkout.ts";
import type { Project } from "../../project/project.ts";
import { runFacts } from "../facts.ts";
import { leadsByIds } from "./chain.ts";
import { comparing } from "./comparison.ts";
import { filesOf, isCovered, runIdsBehind } from "./coverage.ts";
import { proofsOf } from "./proofs.ts";
import { configsForRun, provedTree } from "./uncovered-base.ts";
import { unmergedSince } from "./unmerged.ts";

interface Renewal {
  /** The diff from it is empty after a clean rebase. */
  base: Base;
  /** Whether history has moved since the run. Otherwise the code was simply edited, if it differs at all. */
  hasMoved: boolean;
  /** Whether the diff has more than conflicts that were resolved, and judged files that are lacking. */
  hasNewWork: boolean;
  /** Whether the run is still part of the work that is not merged or pushed. */
  isUnmerged: boolean;
}

/** Its base is the tree, with each file that has changed since the run put back to what the trunk and the runs lead to. */
export async function renewalOf(run: ForgeState, tree: string): Promise<Renewal> {
  const { project } = run;
  const facts = runFacts(run);
  const commit = await unmergedSince(project);
  const began = facts.forkPoint ?? facts.base.commit;
  const shared = began && commit && (await lastShared(project, began, commit));
  return comparing(project, { base: commit, tree, keep: true }, async (comparison) => {
    const pathsBetween = async (from: string, to: string): Promise<string[] | undefined> =>
      (await unlessGitFails(treeChanges(comparison.index, from, to)))?.map(rawPathOf);
    // A clone lacks the judged tree. There, whatever differs from the trunk has to be accounted for.
    const sinceJudged = await pathsBetween(facts.tree, tree);
    // A file can be as it was judged and still have changed: resolving a conflict that way undoes the trunk's work in it.
    const byTrunk = new Set(shared && commit ? await pathsBetween(shared, commit) : []);
    const touched = new Set(
      [...(sinceJudged ?? []), ...byTrunk].filter((path) => !isInFolders(path, ownFolders(project))),
    );
    const { proofs } = await proofsOf(comparison, () => configsForRun(project));
    const files = await filesOf(comparison, proofs);
    const open = files.filter((file) => !isCovered(file) && (!sinceJudged || touched.has(file.path)));
    const isOfHistory = ({ path, links, chain }: (typeof open)[number]): boolean =>
      !comparison.changes.has(path) || (byTrunk.has(path) && links.some((link) => !chain.links.includes(link)));
    return {
      base: { tree: await provedTree(comparison, open), commit },
      hasMoved: !sinceJudged || touched.size > open.length || shared !== commit,
      isUnmerged: proofs.some(({ runId }) => runId === run.id),
      hasNewWork: !open.every(isOfHistory),
    };
  });
}

/** What a new run restates of the work under it: the proved changes that ids alone no longer lead along. */
export function carriedTo(project: Project, commit: string | null, tree: string): Promise<Inheritance["carried"]> {
  return comparing(project, { base: commit, tree }, async (comparison) => {
    const { proofs } = await proofsOf(comparison, () => configsForRun(project));
    const carried = (await filesOf(comparison, proofs))
      .filter((file) => isCovered(file) && comparison.changes.has(file.path))
      .filter(({ before, links, after }) => !leadsByIds(before, links, after))
      .map((file) => ({
        path: toText(file.path),
        before: file.before && { mode: file.before.mode, hash: file.before.hash },
        after: file.after && { mode: file.after.mode, hash: file.after.hash },
        runIds: [...runIdsBehind([file])],
      }));
    return carried.length > 0 ? carried : undefined;
  });
}
