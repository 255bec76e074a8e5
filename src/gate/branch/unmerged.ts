// The work that is still this checkout's own: a branch's until it is merged, and the trunk's until it is pushed.
import { commitsSince } from "../../git/merges.ts";
import { isAncestor, readPosition } from "../../git/trunk.ts";
import type { Project } from "../../project/project.ts";
import { comparing } from "./comparison.ts";
import { filesOf, runIdsBehind } from "./coverage.ts";
import { outlinesOf } from "./outlines.ts";
import { proofsOf } from "./proofs.ts";
import { lastShared } from "../../git/git.ts";

/** A trunk may never be pushed, so only this many of its latest tasks count as unpushed. */
export const MOST_TASKS_ON_TRUNK = 10;

/** The commit that this work is counted from. On a trunk with no upstream, that is where its latest tasks began. */
export async function unmergedSince(project: Project): Promise<string | null> {
  const { forkPoint, head } = readPosition(project);
  if (forkPoint || !head.commit) return forkPoint ?? null;
  const pushed = await lastShared(project, "HEAD", "@{upstream}");
  if (pushed) return pushed;
  const starts: (string | null)[] = [];
  for (const { facts } of outlinesOf(project)) {
    const isOfTask = facts && !facts.report.renews && facts.report.earlierAttempts.length === 0;
    if (isOfTask && starts.unshift(facts.base.commit) === MOST_TASKS_ON_TRUNK) break;
  }
  const began = starts.find((commit) => commit === null || isAncestor(project, commit, "HEAD"));
  if (!began) return began === null ? null : head.commit;
  return (await commitsSince(project, began)).foreign[0]?.hash ?? began;
}

/** The completed runs that this work rests on, oldest first. */
export async function runsInUse(project: Project, tree?: string): Promise<string[]> {
  return comparing(project, { base: await unmergedSince(project), tree }, async (comparison) => {
    const { proofs } = await proofsOf(comparison, async () => []);
    const needed = proofs.some(({ isUndone }) => isUndone)
      ? runIdsBehind(await filesOf(comparison, proofs))
      : undefined;
    return proofs.filter(({ runId, isUndone }) => !isUndone || needed?.has(runId)).map(({ runId }) => runId);
  });
}
