import { copyFileSync, existsSync } from "node:fs";
import { join, resolve } from "node:path";
import { UserError } from "../errors.ts";
import { fields, git, headCommit, toText } from "./git.ts";
import { onIndex, withPrivateIndex, withStore, writeTree } from "./private-index.ts";
import type { Checkout } from "./checkout.ts";
import { keptTreeOf, pinTree, treeOfCommit, treeOfRef } from "./tree-store.ts";

/** What `git commit` would record now, in the form of a fingerprint, kept in the store. */
export function stagedTree(project: Checkout): Promise<string> {
  // In the hooks of `git commit -a` and `git commit <paths>`, this variable names the index that will be committed.
  const staged = resolve(project.root, process.env.GIT_INDEX_FILE || join(project.gitFolder, "index"));
  return withPrivateIndex(project, { keep: true }, async (index) => {
    if (existsSync(staged)) copyFileSync(staged, index.indexFile);
    if (await onIndex(index, ["ls-files", "--unmerged"])) {
      throw new UserError("The index has unresolved conflicts. Resolve them and `git add` the files first.");
    }
    const tree = await treeOfCommit(project, index, await writeTree(index));
    await pinTree(index, tree);
    return tree;
  });
}

/** The tree that a change since `ref` runs from. Before the first commit, HEAD stands for no files at all. */
export async function baseTree(project: Checkout, ref = "HEAD"): Promise<string> {
  return ref === "HEAD" ? keptTreeOf(project, await headCommit(project)) : (await treeOfRef(project, ref)).tree;
}

/** The plain files of a kept tree: no links, and no nested repositories. */
export async function filesOfTree(project: Checkout, tree: string): Promise<string[]> {
  return fields(await git(withStore(project), ["ls-tree", "-r", "-z", "--end-of-options", tree]))
    .filter((entry) => entry.startsWith("100"))
    .map((entry) => toText(entry.slice(entry.indexOf("\t") + 1)));
}
