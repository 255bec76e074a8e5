import { mkdirSync, readdirSync, renameSync, rmdirSync, rmSync, unlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import { CONFIG_PATH, ensureStateFolder, isInFolders, ownFolders, type Checkout } from "./checkout.ts";
import { messageOf, UserError } from "../errors.ts";
import { fingerprint } from "./fingerprint.ts";
import { asFields, fileAt, git } from "./git.ts";
import { GITLINK, type IndexEntry, type PrivateIndex, removal, withPrivateIndex, withStore } from "./private-index.ts";
import { DIFF_TREE, type TreeChange, treeChanges } from "./tree-changes.ts";

/**
 * Keeps what a scratch checkout of the tree `base` holds now, by the project's own ignore rules and filters. Crucible's
 * folders and nested repositories stay as they were in `base`.
 */
export function treeOfCheckout(project: Checkout, base: string, root: string): Promise<string> {
  return withPrivateIndex(project, { keep: true }, async (index) => {
    const reader = index.another({ ...project, root });
    Object.assign(reader.env, { GIT_DIR: project.gitFolder, GIT_WORK_TREE: root });
    await reader.run(["read-tree", base]);
    await reader.run(["add", "--all"]);
    const whole = await reader.writeTree();
    const isOutOfBounds = (entry?: IndexEntry): boolean =>
      entry !== undefined &&
      (entry.mode === GITLINK || entry.path === CONFIG_PATH || isInFolders(entry.path, ownFolders(project)));
    const undone = (await treeChanges(index, base, whole))
      .filter(({ before, after }) => isOutOfBounds(before) || isOutOfBounds(after))
      .flatMap(({ before, after }) => before ?? (after ? removal(after) : []));
    return index.treeWith(whole, undone);
  });
}

/** A raw patch between two kept trees that `git apply` takes, binary files included. */
export function exactPatch(project: Checkout, from: string, to: string): Promise<string> {
  const options = ["--patch", "--binary", "--no-ext-diff", "--no-textconv", "--end-of-options"];
  return git(withStore(project), [...DIFF_TREE, ...options, from, to, "--"]);
}

/**
 * Makes the change between two kept trees in the working files: all of it, or on a conflict none, with a `GitError`. The
 * index is not touched. Returns the tree that it was made on, which is `from` if it was there already.
 */
export async function applyChange(project: Checkout, from: string, to: string): Promise<string> {
  const present = await fingerprint(project, { keep: true });
  const pathsSince = async (tree: string): Promise<string[]> =>
    (await treeChanges(withStore(project), tree, to)).map(({ path }) => path);
  const differing = new Set(await pathsSince(present));
  if (!(await pathsSince(from)).some((path) => differing.has(path))) return from;
  const input = await exactPatch(project, from, to);
  const apply = ["-c", "apply.ignoreWhitespace=no", "apply", "--whitespace=nowarn"];
  // Only the working files can show that an ignored file is in the way.
  await git(project, [...apply, "--check", "-"], { input });
  await withPrivateIndex(project, {}, async (index) => {
    await index.run(["read-tree", present]);
    await index.run([...apply, "--cached", "-"], input);
    await swapIn(project, index, await treeChanges(index, present, await index.writeTree()));
  });
  return present;
}

/** Git removes a file before it writes it again, which on a full disk loses it. So all are written aside, then renamed. */
async function swapIn(project: Checkout, index: PrivateIndex, changes: TreeChange[]): Promise<void> {
  const aside = join(ensureStateFolder(project), "incoming");
  const written = changes.flatMap(({ after }) => after?.path ?? []);
  try {
    rmSync(aside, { recursive: true, force: true });
    await index
      .run(["checkout-index", `--prefix=${aside}/`, "-z", "--stdin"], asFields(written))
      .catch((error: unknown) => {
        throw new UserError(`None of the change was applied, because it could not be written. ${messageOf(error)}`);
      });
    for (const { before, after } of changes) {
      if (!before || after) continue;
      unlinkSync(fileAt(project.root, before.path));
      for (let folder = dirname(before.path); folder !== "."; folder = dirname(folder)) {
        if (readdirSync(fileAt(project.root, folder)).length === 0) rmdirSync(fileAt(project.root, folder));
      }
    }
    for (const path of written) mkdirSync(fileAt(project.root, dirname(path)), { recursive: true });
    for (const path of written) renameSync(fileAt(aside, path), fileAt(project.root, path));
  } finally {
    rmSync(aside, { recursive: true, force: true });
  }
}
