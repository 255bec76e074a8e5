// One file at one time, and what it takes to carry a change over to another version of it.
import { writeFileSync } from "node:fs";
import { blobSizes, readBlobs } from "./blobs.ts";
import { type GitPlace, git, toText, unlessGitFails } from "./git.ts";
import { IndexListing } from "./index-listing.ts";
import { GITLINK, onIndex, type PrivateIndex, setEntries, writeTree } from "./private-index.ts";
import { pinTree } from "./tree-store.ts";

const MOST_SOUGHT = 20;

export interface FileVersion {
  mode: string;
  hash: string;
}

/** No file at all is a version like any other. */
export type Version = FileVersion | undefined;

export function isSameVersion(a: Version, b: Version): boolean {
  return a?.hash === b?.hash && a?.mode === b?.mode;
}

/** Writes raw content among the new objects of `index`, and returns its id. */
export async function storeBlob(index: PrivateIndex, content: string): Promise<string> {
  return (await git(index, ["hash-object", "-w", "--stdin"], { input: content })).trim();
}

/** Tells of each of these versions whether git can read it. */
export async function storedAmong(place: GitPlace, versions: Version[]): Promise<(version: Version) => boolean> {
  const sizes = await blobSizes(place, versions);
  return (version) => !version || version.mode === GITLINK || sizes.has(version.hash);
}

/** Whether one of the commits that `revisions` select gives one of these files that content, or takes it away. */
export async function isInHistory(
  place: GitPlace,
  revisions: string[],
  files: { path: string; hash: string }[],
): Promise<boolean> {
  const sought = files.slice(0, MOST_SOUGHT);
  if (sought.length === 0) return false;
  const log = ["log", "-1", "-m", "-s", "--full-history", "--no-show-signature", "--format=%H", "--ignore-missing"];
  const objects = sought.map(({ hash }) => `--find-object=${hash}`);
  const paths = sought.map(({ path }) => `:(literal)${toText(path)}`);
  return Boolean(await unlessGitFails(git(place, [...log, ...objects, ...revisions, "--", ...paths])));
}

/** Looks files up by raw path. It replaces whatever `index` held. */
export async function versionsIn(index: PrivateIndex, tree: string): Promise<(path: string) => Version> {
  await onIndex(index, ["read-tree", tree]);
  const listing = await IndexListing.of(index);
  return (path) => listing.find(path);
}

/** The file with both changes, as a merge or a rebase leaves it. Undefined where they conflict, or one side cannot be read. */
export async function mergeVersions(
  index: PrivateIndex,
  ours: Version,
  base: Version,
  theirs: Version,
): Promise<Version> {
  if (isSameVersion(ours, base)) return theirs;
  if (!ours || !base || !theirs || ![ours, base, theirs].every(({ mode }) => mode.startsWith("100"))) return undefined;
  const { mode } = ours.mode === base.mode ? theirs : ours;
  if (ours.hash === base.hash) return { mode, hash: theirs.hash };
  if (theirs.hash === base.hash || theirs.hash === ours.hash) return { mode, hash: ours.hash };
  const files: string[] = [];
  await readBlobs(index, [ours.hash, base.hash, theirs.hash], (bytes, position) => {
    files.push(`${index.indexFile}-side-${position}`);
    writeFileSync(`${index.indexFile}-side-${position}`, bytes);
  });
  const content =
    files.length === 3 ? await unlessGitFails(git(index, ["merge-file", "--stdout", ...files])) : undefined;
  return content === undefined ? undefined : { mode, hash: await storeBlob(index, content) };
}

/** Keeps `tree` with other versions at these raw paths. `index` must be one that keeps. */
export async function treeWith(
  index: PrivateIndex,
  tree: string,
  versions: ReadonlyMap<string, Version>,
): Promise<string> {
  if (versions.size === 0) return tree;
  const nothing = { mode: "0", hash: "0".repeat(tree.length) };
  // Removals first, since a file may take the place of a folder.
  const ordered = [...versions].sort(([, a], [, b]) => Number(a !== undefined) - Number(b !== undefined));
  await onIndex(index, ["read-tree", tree]);
  await setEntries(
    index,
    ordered.map(([path, version]) => ({ ...(version ?? nothing), path })),
  );
  const changed = await writeTree(index);
  await pinTree(index, changed);
  return changed;
}
