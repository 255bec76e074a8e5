import { CONFIG_PATH } from "./config.ts";
import { fingerprint } from "./fingerprint.ts";
import { git } from "./git.ts";
import { type Entry, GITLINK, onIndex, setEntries, withPrivateIndex, withStore, writeTree } from "./private-index.ts";
import { isInFolders, ownFolders, type Project } from "./project.ts";
import { DIFF_TREE, treeChanges } from "./tree-changes.ts";
import { pinTree, removal } from "./tree-store.ts";

/**
 * Keeps what a scratch checkout of the tree `base` holds now, by the project's own ignore rules and filters. Crucible's
 * folders and nested repositories stay as they were in `base`.
 */
export function treeOfCheckout(project: Project, base: string, root: string): Promise<string> {
  return withPrivateIndex(project, { keep: true }, async (index) => {
    const reader = { ...index, root, env: { ...index.env, GIT_DIR: project.gitFolder, GIT_WORK_TREE: root } };
    await onIndex(reader, ["read-tree", base]);
    await onIndex(reader, ["add", "--all"]);
    const isOutOfBounds = (entry?: Entry): boolean =>
      entry !== undefined &&
      (entry.mode === GITLINK || entry.path === CONFIG_PATH || isInFolders(entry.path, ownFolders(project)));
    const undone = (await treeChanges(index, base, await writeTree(index)))
      .filter(({ before, after }) => isOutOfBounds(before) || isOutOfBounds(after))
      .flatMap(({ before, after }) => before ?? (after ? removal(after) : []));
    await setEntries(index, undone);
    const tree = await writeTree(index);
    await pinTree(index, tree);
    return tree;
  });
}

/** A raw patch between two kept trees that `git apply` takes, binary files included. */
export function exactPatch(project: Project, from: string, to: string): Promise<string> {
  const options = ["--patch", "--binary", "--no-ext-diff", "--no-textconv", "--end-of-options"];
  return git(withStore(project), [...DIFF_TREE, ...options, from, to, "--"]);
}

/**
 * Makes the change between two kept trees in the working files: all of it, or on a conflict none, with a `GitError`. The
 * index is not touched. Returns the tree that it was made on, which is `from` if it was there already.
 */
export async function transplant(project: Project, from: string, to: string): Promise<string> {
  const present = await fingerprint(project, { keep: true });
  const pathsSince = async (tree: string): Promise<string[]> =>
    (await treeChanges(withStore(project), tree, to)).map(({ path }) => path);
  const differing = new Set(await pathsSince(present));
  if (!(await pathsSince(from)).some((path) => differing.has(path))) return from;
  const input = await exactPatch(project, from, to);
  await git(project, ["-c", "apply.ignoreWhitespace=no", "apply", "--whitespace=nowarn", "-"], { input });
  return present;
}
