import { dirname } from "node:path";
import pLimit from "p-limit";
import type { Leftovers } from "../../machines/schemas/results.ts";
import { type Checkout, CONFIG_PATH, isInFolders } from "./checkout.ts";
import { GITLINK, type IndexEntry, type PrivateIndex, removal, withPrivateIndex } from "./private-index.ts";
import { clearFolders, dropLeftovers, omittedFolders } from "./tree-store.ts";
import { gitOrEmpty, lines, toRaw, toText } from "./git.ts";
import { enterLinkedConfig } from "./linked-config.ts";
import { findWorkingChanges, type WorkingChanges } from "./working-changes.ts";
import { repositoryAt, statOf } from "./working-files.ts";

/** A larger file counts by its hash, but no copy of it is kept. */
const LARGEST_KEPT_FILE = 32 * 1024 * 1024;
const NESTED_AT_ONCE = 4;

/** Claude Code's shell sandbox blocks these names by mounting over them, which leaves empty files in the project. */
const PLACEHOLDER =
  /^\.(?:bashrc|bash_profile|zshrc|zprofile|profile|gitconfig|gitmodules|ripgreprc|mcp\.json|vscode|idea|claude\/(?:settings(?:\.local)?\.json|commands|agents|skills|hooks))$/;

/**
 * The git tree hash of all that git does not ignore, less Crucible's own folders. Nothing is written in `.git`. With `keep`
 * the tree can later be compared or checked out; without it the project is only read.
 */
export function fingerprint(project: Checkout, { keep = false } = {}): Promise<string> {
  return withPrivateIndex(project, { keep }, fingerprintOn);
}

/** The same, as a tree that can be read for as long as `index` lasts. It must be empty. */
export function fingerprintOn(index: PrivateIndex, leftovers: Leftovers = {}): Promise<string> {
  return takeSnapshot(index, omittedFolders(index.project, leftovers), leftovers);
}

/**
 * Brings a copy of the user's index up to the working tree, reading only the files that may differ, and returns its tree.
 * It leaves out `folders`, of which a nested repository has none, and each leftover that is untracked or has its hash.
 */
async function takeSnapshot(index: PrivateIndex, folders: string[], leftovers: Leftovers): Promise<string> {
  const changes = await findWorkingChanges(index, folders[0]);
  const { listing, deleted, suspect } = changes;
  const left = new Set(Object.keys(leftovers).map(toRaw));
  const untracked = changes.untracked.filter(
    (path) => path !== CONFIG_PATH && !isInFolders(path, folders) && !isPlaceholder(index, path) && !left.has(path),
  );
  const paths = new Set([...suspect, ...untracked]);
  if (countsConfig(index, changes, folders)) paths.add(CONFIG_PATH);

  const entries = clearFolders(index, listing, folders);
  for (const path of deleted) {
    const entry = listing.find(path);
    if (entry) entries.push(removal(entry));
  }
  const small: string[] = [];
  const huge: string[] = [];
  const subfolders: string[] = [];
  for (const path of paths) {
    if (deleted.has(path) || isInFolders(path, folders)) continue;
    const stats = statOf(index.root, path);
    const entry = listing.find(path);
    if (stats?.isFile() || stats?.isSymbolicLink()) {
      (stats.size > LARGEST_KEPT_FILE ? huge : small).push(path);
      if (entry && entry.tag !== "H") entries.push(entry);
      continue;
    }
    if (stats?.isDirectory()) subfolders.push(path);
    // A submodule that was never fetched is an empty folder, and keeps its entry.
    if (entry && !(stats?.isDirectory() && entry.mode === GITLINK)) entries.push(removal(entry));
  }

  const found = await pLimit(NESTED_AT_ONCE).map(subfolders, (path) => nestedEntry(index, path, leftovers));
  const nested = found.filter((one) => one !== undefined);
  await index.set([...entries, ...nested]);
  await index.addFiles(small);
  await index.addFiles(huge, { content: false });
  await dropLeftovers(index, leftovers);
  if (folders.length > 0) await enterLinkedConfig(index);
  return index.pin(await index.writeTree());
}

function isPlaceholder({ root }: PrivateIndex, path: string): boolean {
  return PLACEHOLDER.test(path) && statOf(root, path)?.size === 0;
}

/** The project's config decides verdicts, so it counts even where git ignores it. */
function countsConfig({ root }: PrivateIndex, changes: WorkingChanges, folders: string[]): boolean {
  if (folders.length === 0) return changes.untracked.includes(CONFIG_PATH);
  return !changes.listing.find(CONFIG_PATH) && statOf(root, dirname(CONFIG_PATH))?.isDirectory() === true;
}

/** A clean nested repository is entered by its commit, as git would; any other by its own tree, so that edits show. */
async function nestedEntry(outer: PrivateIndex, path: string, leftovers: Leftovers): Promise<IndexEntry | undefined> {
  const repository = await repositoryAt(outer.root, path);
  // Another worktree of the same repository is a checkout of its own, with its own verdicts.
  if (!repository || repository.objectFolder === outer.repository.objectFolder) return undefined;
  const prefix = `${toText(path)}/`;
  const inside = Object.entries(leftovers).filter(([name]) => name.startsWith(prefix));
  const index = outer.another(repository);
  const [tree, head] = await Promise.all([
    takeSnapshot(index, [], Object.fromEntries(inside.map(([name, hash]) => [name.slice(prefix.length), hash]))),
    gitOrEmpty(index, ["rev-parse", "HEAD", "HEAD^{tree}"]),
  ]);
  const [commit = "", committedTree] = lines(head);
  return { mode: GITLINK, hash: tree === committedTree ? commit : tree, path };
}
