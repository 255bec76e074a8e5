import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { type Leftovers, leftoversSchema } from "../../machines/schemas/results.ts";
import { toText } from "./git.ts";
import type { Glance } from "./glance.ts";
import { killedPasses, notingDeath } from "./killed-checks.ts";
import { withPrivateIndex } from "./private-index.ts";
import { ensureStateFolder, ownFolders, type Project } from "../project/project.ts";
import { byRawPath, type Omissions, type Snapshot, takeSnapshot } from "./snapshot.ts";
import { treeChanges } from "./tree-changes.ts";
import { hashFiles, statOf } from "./working-files.ts";

const RECORD = "leftovers.json";

/** Logs, caches and local databases: anyone who runs the program rewrites them, and nobody delivers them as work. */
export const BY_PRODUCT =
  /(?:^|\/)(?:__pycache__|\.[\w-]*cache|\.nyc_output|node_modules)\/|(?:^|\/)\.(?:coverage|[\w-]*cache)$|\.(?:log|pid|pyc|tmp|tsbuildinfo|(?:db|sqlite3?)(?:-journal|-shm|-wal)?)$/;

/** Hashes by raw path. */
type Hashes = Map<string, string>;

interface Aftermath {
  /** The known ones and the new ones, each with the hash that checks last gave it. */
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
  const rewritten = await rewrittenByOthers(project, carried);
  const code = before.untracked.filter((path) => !omitted.has(path));
  return notingDeath(project, code, async () => {
    const value = await run().catch(async (error: unknown) => {
      // The checks' own failure is the one to report.
      await recordAftermath(project, before, carried, rewritten).catch(() => {});
      throw error;
    });
    return { value, before: before.tree, ...(await recordAftermath(project, before, carried, rewritten)) };
  });
}

/**
 * `known`, and the leftovers of earlier passes in this checkout that a fingerprint would still omit. One that something
 * other than a check has written since is work, and is no longer among them.
 */
export async function rememberedLeftovers(
  project: Project,
  known: Leftovers = {},
  glance?: Glance,
): Promise<Leftovers> {
  await recordKilledPasses(project);
  const recorded = stillPresent(project, readRecord(project));
  const snapshot = (): Promise<Snapshot> =>
    glance?.snapshot(asLeftovers(recorded)) ?? look(project, { leftovers: recorded });
  const omitted = new Set(recorded.size === 0 ? [] : (await snapshot()).omitted);
  const leftovers = new Map([...byRawPath(known), ...[...recorded].filter(([path]) => omitted.has(path))]);
  for (const path of (await rewrittenByOthers(project, leftovers)).keys()) leftovers.delete(path);
  return asLeftovers(leftovers);
}

/** To a new task, a lockfile or a snapshot that an earlier task's checks wrote and the user committed is code. */
export async function forgetCommittedLeftovers(project: Project): Promise<void> {
  const recorded = stillPresent(project, readRecord(project));
  if (recorded.size === 0) return;
  const untracked = new Set((await look(project, { leftovers: recorded })).untracked);
  writeRecord(
    project,
    asLeftovers(new Map([...recorded].filter(([path]) => untracked.has(path) || BY_PRODUCT.test(path)))),
  );
}

/** The present hash of each leftover whose content no check gave it. */
async function rewrittenByOthers(project: Project, leftovers: Hashes): Promise<Hashes> {
  const recorded = byRawPath(readRecord(project));
  const paths = [...leftovers.keys()].filter((path) => !BY_PRODUCT.test(path));
  const present = [...(await hashFiles(project, paths))];
  return new Map(present.filter(([path, hash]) => hash !== leftovers.get(path) && hash !== recorded.get(path)));
}

async function recordAftermath(
  project: Project,
  before: Snapshot,
  carried: Hashes,
  rewritten: Hashes,
): Promise<Aftermath> {
  const present = [...(await hashFiles(project, [...carried.keys()]))];
  // Someone else's writing does not become the checks' own by lying there while they run.
  const hashes = new Map([...carried, ...present.filter(([path, hash]) => hash !== rewritten.get(path))]);
  const existed = new Set(before.untracked);
  const isNewLeftover = (path: string): boolean => !existed.has(path) && canBeRecorded(path);
  const omissions = { folders: ownFolders(project), leftovers: hashes, isNewLeftover };
  const { omitted, altered } = await withPrivateIndex(project, {}, async (index) => {
    const after = await takeSnapshot(index, omissions);
    return { ...after, altered: (await treeChanges(index, before.tree, after.tree)).map(({ path }) => path) };
  });

  const appeared = omitted.filter((path) => !hashes.has(path));
  const leftovers = { ...asLeftovers(hashes), ...(await hashAsLeftovers(project, appeared)) };
  for (const path of altered) delete leftovers[path];
  if (hashes.size + appeared.length > 0) writeRecord(project, { ...readRecord(project), ...leftovers });
  return { leftovers, altered };
}

async function recordKilledPasses(project: Project): Promise<void> {
  for (const { wrote, forget } of killedPasses(project)) {
    const isNewLeftover = (path: string): boolean => canBeRecorded(path) && wrote(path);
    const { omitted } = await look(project, { leftovers: new Map(), isNewLeftover });
    writeRecord(project, { ...readRecord(project), ...(await hashAsLeftovers(project, omitted)) });
    forget();
  }
}

function look(project: Project, omissions: Omit<Omissions, "folders">): Promise<Snapshot> {
  return withPrivateIndex(project, {}, (index) => takeSnapshot(index, { ...omissions, folders: ownFolders(project) }));
}

/** A name that is not UTF-8 cannot, so its file counts as code. */
function canBeRecorded(path: string): boolean {
  return !toText(path).includes("\uFFFD");
}

/** A repository that the checks made has no hash of its own, so it is omitted only while it is untracked. */
async function hashAsLeftovers(project: Project, paths: string[]): Promise<Leftovers> {
  const hashes = await hashFiles(project, paths);
  return asLeftovers(new Map(paths.map((path) => [path, hashes.get(path) ?? ""])));
}

function asLeftovers(hashes: Hashes): Leftovers {
  return Object.fromEntries([...hashes].map(([path, hash]) => [toText(path), hash]));
}

function stillPresent(project: Project, leftovers: Leftovers): Hashes {
  return new Map([...byRawPath(leftovers)].filter(([path]) => statOf(project.root, path)));
}

function writeRecord(project: Project, leftovers: Leftovers): void {
  const record = asLeftovers(stillPresent(project, leftovers));
  writeFileSync(join(ensureStateFolder(project), RECORD), JSON.stringify(record));
}

/** Without a readable record the files count as code, which is the safe side. */
function readRecord(project: Project): Leftovers {
  try {
    return leftoversSchema.parse(JSON.parse(readFileSync(join(project.stateRoot, RECORD), "utf8")));
  } catch {
    return {};
  }
}
