import { existsSync, mkdirSync, rmSync } from "node:fs";
import { delimiter, join } from "node:path";
import { makeScratchFolder } from "../process/scratch-folders.ts";
import { asFields, type GitPlace, git, quoted } from "./git.ts";
import { ensureStateFolder, type Checkout, type Repository } from "./checkout.ts";

/** A repository seen through an index and an object folder of our own, so that git writes nothing in `.git`. */
export interface PrivateIndex extends Repository, GitPlace {
  indexFile: string;
  /** Where new objects go. */
  newObjects: string;
  /** Whether `newObjects` is the lasting store. */
  keep: boolean;
  store: string;
  /** A commit whose objects will outlast the kept trees. By default HEAD, which a pull request may lose to a force-push. */
  lasting?: string;
}

/** Raw path. Mode "0" removes it. */
export interface IndexEntry {
  mode: string;
  hash: string;
  path: string;
}

export const GITLINK = "160000";

export function storeOf(project: Checkout): string {
  return join(project.stateRoot, "objects");
}

/** For reading the repository's objects and the kept ones together. */
export function withStore(project: Checkout): GitPlace {
  return { root: project.root, env: alternates([storeOf(project)]) };
}

/** The index starts empty. Without `keep`, new objects are gone when `use` ends. */
export async function withPrivateIndex<T>(
  project: Checkout,
  { keep = false }: { keep?: boolean },
  use: (index: PrivateIndex) => Promise<T>,
): Promise<T> {
  const store = storeOf(project);
  if (keep) {
    ensureStateFolder(project);
    mkdirSync(join(store, "pack"), { recursive: true });
  }
  const folder = makeScratchFolder();
  try {
    const files = { indexFile: join(folder, "index"), newObjects: keep ? store : folder, keep, store };
    return await use({ ...privateIndex(project, files), lasting: project.target?.commit });
  } finally {
    rmSync(folder, { recursive: true, force: true, maxRetries: 3 });
  }
}

export function privateIndex(
  { root, gitFolder, objectFolder }: Repository,
  { indexFile, newObjects, keep, store }: Pick<PrivateIndex, "indexFile" | "newObjects" | "keep" | "store">,
): PrivateIndex {
  const env = { GIT_INDEX_FILE: indexFile, GIT_OBJECT_DIRECTORY: newObjects, ...alternates([objectFolder, store]) };
  return { root, gitFolder, objectFolder, indexFile, newObjects, keep, store, env };
}

function alternates(folders: string[]): Record<string, string> {
  return { GIT_ALTERNATE_OBJECT_DIRECTORIES: folders.filter(existsSync).map(quoted).join(delimiter) };
}

/** Runs a command on the whole index, whatever part of it is checked out. A private index needs no checksum. */
export function onIndex(index: PrivateIndex, args: string[], input?: string): Promise<string> {
  return git(index, ["-c", "core.sparseCheckout=false", "-c", "index.skipHash=true", ...args], { input });
}

/** Entering a path anew also clears its assume-unchanged and skip-worktree marks. */
export async function setEntries(index: PrivateIndex, entries: IndexEntry[]): Promise<void> {
  if (entries.length === 0) return;
  const records = entries.map(({ mode, hash, path }) => `${mode} ${hash}\t${path}`);
  await onIndex(index, ["update-index", "-z", "--index-info"], asFields(records));
}

export async function addFiles(index: PrivateIndex, paths: string[], { content }: { content: boolean }): Promise<void> {
  if (paths.length === 0) return;
  const flags = ["--add", "--remove", "--replace", ...(content ? [] : ["--info-only"])];
  await onIndex(index, ["update-index", "-z", ...flags, "--stdin"], asFields(paths));
}

export async function writeTree(index: PrivateIndex): Promise<string> {
  return (await onIndex(index, ["write-tree", "--missing-ok"])).trim();
}
