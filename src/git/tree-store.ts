import { existsSync, rmSync } from "node:fs";
import { join } from "node:path";
import { type Checkout, CONFIG_PATH, isIgnored, isInFolders, ownFolders } from "./checkout.ts";
import { git, gitAnswer, toRaw, toText, unlessGitFails } from "./git.ts";
import { IndexListing } from "./index-listing.ts";
import { enterLinkedConfig } from "./linked-config.ts";
import { type IndexEntry, type PrivateIndex, removal, withPrivateIndex, withStore } from "./private-index.ts";
import type { Leftovers } from "../../machines/schemas/results.ts";
import { commitOf, mergeBase } from "./history.ts";

const MOST_REMOVED_SHARE = 1 / 4;

/** A commit's tree in the form of a fingerprint, kept in the store. A branch stands for the commit where HEAD left it. */
export async function treeOfRef(project: Checkout, ref: string): Promise<{ tree: string; commit: string }> {
  const tip = await commitOf(project, ref);
  const name = await gitAnswer(project, ["rev-parse", "--verify", "--symbolic-full-name", "--end-of-options", ref]);
  // Measured from the tip of a branch that has moved on, the work would seem to undo all that the branch gained.
  const commit = (/^refs\/(?:heads|remotes)\//.test(name ?? "") && (await mergeBase(project, ref, tip))) || tip;
  return { tree: await keptTreeOf(project, commit), commit };
}

/** The same for a commit that is known to exist. No commit at all stands for no files. */
export function keptTreeOf(project: Checkout, commit: string | null): Promise<string> {
  return withPrivateIndex(project, { keep: true }, async (index) =>
    treeOfCommit(index, commit ?? (await index.writeTree())),
  );
}

/** The fingerprint that a checkout of `commit` would have here. It replaces whatever `index` held. */
export async function treeOfCommit(index: PrivateIndex, commit: string, leftovers: Leftovers = {}): Promise<string> {
  const { project } = index;
  await index.run(["read-tree", commit]);
  await index.set(clearFolders(index, await IndexListing.of(index), omittedFolders(project, leftovers)));
  await dropLeftovers(index, leftovers);
  const isPlainFile = !(await enterLinkedConfig(index)) && existsSync(join(project.root, CONFIG_PATH));
  if (isPlainFile && (await isIgnored(project.root, CONFIG_PATH))) await index.addFiles([CONFIG_PATH]);
  return index.writeTree();
}

/** Takes out the files that are still as the checks of a format 1 run left them. */
export async function dropLeftovers(index: PrivateIndex, leftovers: Leftovers): Promise<void> {
  const files = Object.keys(leftovers).filter((path) => !path.endsWith("/"));
  if (files.length === 0) return;
  const listing = await IndexListing.of(index);
  const entries = files.flatMap((path) => listing.find(toRaw(path)) ?? []);
  await index.set(entries.filter(({ path, hash }) => leftovers[toText(path)] === hash).map(removal));
}

/** The folders that are no part of a fingerprint: Crucible's own, and those that an earlier format omits. */
export function omittedFolders(project: Checkout, leftovers: Leftovers): string[] {
  const folders = Object.keys(leftovers).filter((path) => path.endsWith("/"));
  return [...ownFolders(project), ...folders.map((path) => toRaw(path.slice(0, -1)))];
}

/** Whether the tree and every folder in it can still be read. */
export async function hasTree(project: Checkout, tree: string): Promise<boolean> {
  const walk = git(withStore(project), ["ls-tree", "-r", "-d", "--end-of-options", tree], { onOutput: () => {} });
  return (await unlessGitFails(walk)) !== undefined;
}

/**
 * The entries to set so that `index` holds nothing of `folders`. Git shifts the rest of an index for each removal, so
 * where they are much of it, as the evidence of many runs is, the index is emptied and the rest entered anew.
 */
export function clearFolders(index: PrivateIndex, listing: IndexListing, folders: string[]): IndexEntry[] {
  const own = folders
    .flatMap((folder) => listing.startingWith(folder))
    .filter(({ path }) => isInFolders(path, folders));
  if (own.length <= listing.rows.length * MOST_REMOVED_SHARE) return own.map(removal).reverse();
  rmSync(index.file);
  return listing.startingWith("").filter(({ path }) => !isInFolders(path, folders));
}
