// Where a push's work begins: it is the commits that no remote has.
import { statSync } from "node:fs";
import { join } from "node:path";
import type { Base } from "../../../machines/forge/records.ts";
import { git, lastShared, lines } from "../../git/git.ts";
import { keptTreeOf } from "../../git/tree-store.ts";
import { readPosition } from "../../git/trunk.ts";
import { ACTIVE_SENTINEL } from "../../project/controls.ts";
import type { Project } from "../../project/project.ts";
import { withChanges } from "./comparison.ts";

/** `isFirst` if no remote has any of this history, so that what goes out includes the base and all before it. */
export async function baseOfPush(project: Project, commit: string): Promise<Base & { isFirst: boolean }> {
  const listed = lines(await git(project, ["rev-list", "--boundary", commit, "--not", "--remotes", "--"]));
  const boundary = listed.length === 0 ? [commit] : listed.flatMap((line) => /^-(.+)/.exec(line)?.[1] ?? []);
  if (boundary.length === 0) {
    const start = await whenSwitchedOn(project, commit);
    // A branch answers for all of its own change, also where Crucible was switched on after it began.
    const base = (await lastShared(project, start, ...(readPosition(project).trunk?.refs ?? []))) ?? start;
    return { commit: base, tree: await keptTreeOf(project, base), isFirst: true };
  }
  const [first = commit, ...others] = lines(await git(project, ["merge-base", "--independent", ...boundary]));
  let tree = await keptTreeOf(project, first);
  // Where the push merges published lines of history, all that merges cleanly is published too.
  for (const other of others) {
    const base = (await lastShared(project, first, other)) ?? null;
    tree = await withChanges(project, tree, { base, commit: other }, "ours");
  }
  return { commit: first, tree, isFirst: false };
}

/** History from before Crucible needs no proof. It ends at the commit that added the sentinel, or else at the sentinel's time. */
async function whenSwitchedOn(project: Project, commit: string): Promise<string> {
  const list = async (...args: string[]): Promise<string[]> =>
    lines(await git(project, ["rev-list", "--first-parent", commit, ...args]));
  const made = statSync(join(project.root, ACTIVE_SENTINEL), { throwIfNoEntry: false })?.mtime ?? new Date();
  return (
    (await list("--", ACTIVE_SENTINEL)).at(-1) ??
    (await list(`--until=${made.toISOString()}`, "--max-count=1", "--"))[0] ??
    (await list("--max-parents=0", "--"))[0] ??
    commit
  );
}
