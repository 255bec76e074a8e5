import { copyFileSync, existsSync } from "node:fs";
import { join, resolve } from "node:path";
import { fields, git, headCommit, toText, unlessGitFails } from "./git.ts";
import { type IndexEntry, withPrivateIndex, withStore } from "./private-index.ts";
import type { Checkout } from "./checkout.ts";
import { textOfFile } from "../text/decode.ts";
import { hasTree, keptTreeOf, treeOfCommit, treeOfRef } from "./tree-store.ts";
import { UserError } from "../errors.ts";
import type { Leftovers } from "../../machines/schemas/results.ts";

const MOST_BYTES = 2_000_000;

export type FileText = { text: string } | { problem: string };

/** A name under which the fingerprint `tree` can be read: its own while it is kept, or a commit that has its content. */
export async function locateTree(
  project: Checkout,
  tree: string,
  commits: readonly string[],
  leftovers: Leftovers,
): Promise<string | undefined> {
  if (await hasTree(project, tree)) return tree;
  return withPrivateIndex(project, {}, async (index) => {
    for (const commit of commits) {
      if ((await unlessGitFails(treeOfCommit(index, commit, leftovers))) === tree) return commit;
    }
    return undefined;
  });
}

export async function readTreeFile(project: Checkout, tree: string, path: string): Promise<FileText> {
  const ask = (what: string): Promise<string | undefined> =>
    unlessGitFails(git(withStore(project), ["cat-file", what, "--end-of-options", `${tree}:${path}`]));
  if (Number(await ask("-s")) > MOST_BYTES) return { problem: "The file is too large to show." };
  const raw = await ask("blob");
  if (raw === undefined) return { problem: "The judged tree does not hold this file." };
  const text = textOfFile(Buffer.from(raw, "latin1"));
  return text === undefined ? { problem: "The file is binary." } : { text };
}

/** Each row of `ls-tree -z`. */
export function* entriesIn(listing: string): Generator<IndexEntry> {
  for (const row of fields(listing)) {
    const tab = row.indexOf("\t");
    yield { mode: row.slice(0, 6), hash: row.slice(row.lastIndexOf(" ", tab) + 1, tab), path: row.slice(tab + 1) };
  }
}

export async function listTree(project: Checkout, tree: string): Promise<{ mode: string; path: string }[]> {
  return [...entriesIn(toText(await git(withStore(project), ["ls-tree", "-r", "-z", "--end-of-options", tree])))];
}

/** What `git commit` would record now, in the form of a fingerprint, kept in the store. */
export function stagedTree(project: Checkout): Promise<string> {
  // In the hooks of `git commit -a` and `git commit <paths>`, this variable names the index that will be committed.
  const staged = resolve(project.root, process.env.GIT_INDEX_FILE || join(project.gitFolder, "index"));
  return withPrivateIndex(project, { keep: true }, async (index) => {
    if (existsSync(staged)) copyFileSync(staged, index.file);
    if (await index.run(["ls-files", "--unmerged"])) {
      throw new UserError("The index has unresolved conflicts. Resolve them and `git add` the files first.");
    }
    return index.pin(await treeOfCommit(index, await index.writeTree()));
  });
}

/** The tree that a change since `ref` runs from. Before the first commit, HEAD stands for no files at all. */
export async function baseTree(project: Checkout, ref = "HEAD"): Promise<string> {
  return ref === "HEAD" ? keptTreeOf(project, await headCommit(project)) : (await treeOfRef(project, ref)).tree;
}

/** The plain files of a kept tree: no links, and no nested repositories. */
export async function filesOfTree(project: Checkout, tree: string): Promise<string[]> {
  return (await listTree(project, tree)).filter(({ mode }) => mode.startsWith("100")).map(({ path }) => path);
}
