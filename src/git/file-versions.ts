// One file at one time, and what it takes to carry a change over to another version of it.
import { writeFileSync } from "node:fs";
import { blobSizes, readBlobs } from "./blobs.ts";
import { git, gitOrEmpty, type GitPlace, toText, unlessGitFails } from "./git.ts";
import { IndexListing } from "./index-listing.ts";
import { GITLINK, type IndexEntry, type PrivateIndex } from "./private-index.ts";

const MOST_SOUGHT = 20;

export type FileVersion = Omit<IndexEntry, "path">;

/** No file at all is a version like any other. */
export type Version = FileVersion | undefined;

export function isSameVersion(a: Version, b: Version): boolean {
  return a?.hash === b?.hash && a?.mode === b?.mode;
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
  return (await gitOrEmpty(place, [...log, ...objects, ...revisions, "--", ...paths])) !== "";
}

/** Looks files up by raw path. It replaces whatever `index` held. */
export async function versionsIn(index: PrivateIndex, tree: string): Promise<(path: string) => Version> {
  await index.run(["read-tree", tree]);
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
    files.push(`${index.file}-side-${position}`);
    writeFileSync(`${index.file}-side-${position}`, bytes);
  });
  const content =
    files.length === 3 ? await unlessGitFails(git(index, ["merge-file", "--stdout", ...files])) : undefined;
  return content === undefined ? undefined : { mode, hash: await index.storeBlob(content) };
}

/** Keeps `tree` with other versions at these raw paths. `index` must be one that keeps. */
export async function treeWith(
  index: PrivateIndex,
  tree: string,
  versions: ReadonlyMap<string, Version>,
): Promise<string> {
  const nothing = { mode: "0", hash: "0".repeat(tree.length) };
  const entries = [...versions].map(([path, version]) => ({ ...(version ?? nothing), path }));
  return entries.length === 0 ? tree : index.treeWith(tree, entries);
}
