import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { type Leftovers, leftoversSchema } from "../../machines/schemas/results.ts";
import { toText } from "./git.ts";
import { withPrivateIndex } from "./private-index.ts";
import { ensureStateFolder, ownFolders, type Project } from "./project.ts";
import { byRawPath, type Snapshot, takeSnapshot } from "./snapshot.ts";
import { treeChanges } from "./tree-changes.ts";
import { hashFiles, statOf } from "./working-files.ts";

const RECORD = "leftovers.json";

interface Aftermath {
  /** The known ones and the new ones, with their present hashes. */
  leftovers: Leftovers;
  /** Other files that the checks changed. */
  altered: string[];
}

/**
 * Runs checks and tells the files they left behind from those they altered. `before` is the kept fingerprint from the
 * start; if nothing was altered, it is also the fingerprint afterwards under the returned leftovers.
 */
export async function watchChecks<T>(
  project: Project,
  known: Leftovers,
  run: () => Promise<T>,
): Promise<Aftermath & { value: T; before: string }> {
  const omissions = { folders: ownFolders(project), leftovers: byRawPath(known) };
  const before = await withPrivateIndex(project, { keep: true }, (index) => takeSnapshot(index, omissions));
  // A known leftover that git now tracks with other content has become code.
  const omitted = new Set(before.omitted);
  const carried = new Map(
    [...omissions.leftovers].filter(([path]) => omitted.has(path) || !statOf(project.root, path)),
  );
  let value: T;
  try {
    value = await run();
  } catch (error) {
    // The checks' own failure is the one to report.
    await recordAftermath(project, before, carried).catch(() => {});
    throw error;
  }
  return { value, before: before.tree, ...(await recordAftermath(project, before, carried)) };
}

/** The leftovers of earlier passes in this checkout that are still there, and that a fingerprint would still omit. */
export async function rememberedLeftovers(project: Project): Promise<Leftovers> {
  const leftovers = stillPresent(project, readRecord(project));
  if (leftovers.size === 0) return {};
  const omissions = { folders: ownFolders(project), leftovers };
  const { omitted } = await withPrivateIndex(project, {}, (index) => takeSnapshot(index, omissions));
  return Object.fromEntries(omitted.map((path) => [toText(path), leftovers.get(path) ?? ""]));
}

async function recordAftermath(project: Project, before: Snapshot, carried: Map<string, string>): Promise<Aftermath> {
  const hashes = new Map([...carried, ...(await hashFiles(project, [...carried.keys()]))]);
  const existed = new Set(before.untracked);
  // A name that is not UTF-8 cannot be recorded, so its file counts as altered.
  const isNewLeftover = (path: string): boolean => !existed.has(path) && !toText(path).includes("\uFFFD");
  const omissions = { folders: ownFolders(project), leftovers: hashes, isNewLeftover };
  const { omitted, altered } = await withPrivateIndex(project, {}, async (index) => {
    const after = await takeSnapshot(index, omissions);
    return { ...after, altered: (await treeChanges(index, before.tree, after.tree)).map(({ path }) => path) };
  });

  const appeared = omitted.filter((path) => !hashes.has(path));
  const newHashes = await hashFiles(project, appeared);
  // A repository that the checks made has no hash of its own, so it is omitted only while it is untracked.
  for (const path of appeared) hashes.set(path, newHashes.get(path) ?? "");
  const leftovers = asLeftovers(hashes);
  for (const path of altered) delete leftovers[path];

  if (hashes.size > 0) {
    const record = asLeftovers(stillPresent(project, { ...readRecord(project), ...leftovers }));
    writeFileSync(join(ensureStateFolder(project), RECORD), JSON.stringify(record));
  }
  return { leftovers, altered };
}

function asLeftovers(hashes: Map<string, string>): Leftovers {
  return Object.fromEntries([...hashes].map(([path, hash]) => [toText(path), hash]));
}

function stillPresent(project: Project, leftovers: Leftovers): Map<string, string> {
  return new Map([...byRawPath(leftovers)].filter(([path]) => statOf(project.root, path)));
}

/** Without a readable record the files count as code, which is the safe side. */
function readRecord(project: Project): Leftovers {
  try {
    return leftoversSchema.parse(JSON.parse(readFileSync(join(project.stateRoot, RECORD), "utf8")));
  } catch {
    return {};
  }
}
