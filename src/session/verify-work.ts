// A run that the session did not drive may have started after some of its edits, and so never have judged them.
import type { ForgeState } from "../evidence/current-run.ts";
import { uncoveredBase } from "../gate/branch/uncovered-base.ts";
import { type Verification, verify } from "../gate/verify.ts";
import { treeOfRef } from "../git/tree-store.ts";
import { isAncestor } from "../git/trunk.ts";
import { knownWorkingTree } from "../git/working-tree.ts";
import type { Project } from "../project/project.ts";
import { baseOf } from "./marks.ts";
import type { Session } from "./sessions.ts";

/** As `verify`, but `ok` only if all of the session's work was judged. Refused work beneath that was another task's. */
export async function verifyWork(
  project: Project,
  session: Session,
  tree: string,
): Promise<Verification & { run?: ForgeState }> {
  const verified = await verify(project, knownWorkingTree(project, tree));
  const { run, status } = verified;
  const stands = run?.status === "COMPLETE" && (verified.ok || status === "REFUSED");
  return { ...verified, ok: stands && (await hasJudgedWork(run, session)) };
}

async function hasJudgedWork({ id, project, context }: ForgeState, session: Session): Promise<boolean> {
  if (id === session.completed) return true;
  const mark = await baseOf(project, session.mark);
  const { tree, commit } = context.base;
  if (tree === mark.tree) return true;
  const isOlder = commit !== null && mark.commit !== null && isAncestor(project, commit, mark.commit);
  if (isOlder && tree === (await treeOfRef(project, commit)).tree) return true;
  return (await uncoveredBase(project, { mark })).tree === context.tree;
}
