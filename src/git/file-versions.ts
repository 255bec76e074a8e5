// One file at one time, and what it takes to carry a change over to another version of it.
import { createHash } from "node:crypto";
import { writeFileSync } from "node:fs";
import { git, unlessGitFails } from "./git.ts";
import { IndexListing } from "./index-listing.ts";
import { onIndex, type PrivateIndex, setEntries, writeTree } from "./private-index.ts";
import { pinTree } from "./tree-store.ts";

export interface FileVersion {
  mode: string;
  hash: string;
  /** Raw. Only of a version that was worked out here, which git may not have. */
  content?: string;
}

/** No file at all is a version like any other. */
export function isSameVersion(a: FileVersion | undefined, b: FileVersion | undefined): boolean {
  return a?.hash === b?.hash && a?.mode === b?.mode;
}

/** The version that has this content, hashed as `like` is. */
export function withContent(like: FileVersion, content: string): FileVersion {
  const hash = createHash(like.hash.length === 40 ? "sha1" : "sha256");
  return { ...like, content, hash: hash.update(`blob ${content.length}\0${content}`, "latin1").digest("hex") };
}

export async function contentOf(index: PrivateIndex, { hash, content }: FileVersion): Promise<string | undefined> {
  return content ?? unlessGitFails(git(index, ["cat-file", "blob", "--end-of-options", hash]));
}

/** Looks files up by raw path. It replaces whatever `index` held. */
export async function versionsIn(
  index: PrivateIndex,
  tree: string,
): Promise<(path: string) => FileVersion | undefined> {
  await onIndex(index, ["read-tree", tree]);
  const listing = await IndexListing.of(index);
  return (path) => listing.find(path);
}

/** The content with both changes, as a merge or a rebase leaves it. Undefined where they conflict. */
export function mergeContents(
  index: PrivateIndex,
  sides: [ours: string, base: string, theirs: string],
): Promise<string | undefined> {
  const files = sides.map((content, position) => {
    const file = `${index.indexFile}-side-${position}`;
    writeFileSync(file, content, "latin1");
    return file;
  });
  return unlessGitFails(git(index, ["merge-file", "--stdout", ...files]));
}

/** The file with both changes. Undefined where they conflict, or where one side has no such file. */
export async function mergeVersions(
  index: PrivateIndex,
  ours: FileVersion | undefined,
  base: FileVersion | undefined,
  theirs: FileVersion | undefined,
): Promise<FileVersion | undefined> {
  if (isSameVersion(ours, base)) return theirs;
  if (!ours || !base || !theirs) return undefined;
  const [a, b, c] = await Promise.all([ours, base, theirs].map((version) => contentOf(index, version)));
  const content =
    a === undefined || b === undefined || c === undefined ? undefined : await mergeContents(index, [a, b, c]);
  return content === undefined ? undefined : withContent(ours.mode === base.mode ? theirs : ours, content);
}

/** Keeps `tree` with other versions at these raw paths. `index` must be one that keeps. */
export async function treeWith(
  index: PrivateIndex,
  tree: string,
  versions: ReadonlyMap<string, FileVersion | undefined>,
): Promise<string> {
  if (versions.size === 0) return tree;
  const nothing = { mode: "0", hash: "0".repeat(tree.length) };
  // Removals first, since a file may take the place of a folder.
  const ordered = [...versions].sort(([, a], [, b]) => Number(a !== undefined) - Number(b !== undefined));
  for (const content of [...versions.values()].map((version) => version?.content)) {
    if (content !== undefined) await git(index, ["hash-object", "-w", "--stdin"], { input: content });
  }
  await onIndex(index, ["read-tree", tree]);
  await setEntries(
    index,
    ordered.map(([path, version]) => ({ ...(version ?? nothing), path })),
  );
  const changed = await writeTree(index);
  await pinTree(index, changed);
  return changed;
}
