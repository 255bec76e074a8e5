// Without an overlay, a copy needs its own git-ignored files. Links would let a check write to the user's.
import {
  chmodSync,
  constants,
  existsSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  readlinkSync,
  realpathSync,
  type Stats,
  statfsSync,
  statSync,
  symlinkSync,
} from "node:fs";
import { chmod, copyFile, readFile, utimes, writeFile } from "node:fs/promises";
import { dirname, isAbsolute, join, resolve } from "node:path";
import pLimit from "p-limit";
import { hasCode, UserError } from "../errors.ts";
import { fileAt, toRaw, toText } from "../git/git.ts";
import { ifReadable, UNREADABLE } from "../process/if-readable.ts";
import { removeNow } from "../process/scratch-folders.ts";
import { isInside } from "../project/paths.ts";
import { type Contents, childOf, parentOf } from "./contents.ts";
import { LARGEST_RELOCATED, type Relocation, relocate, relocatedText } from "./relocation.ts";

const COPIES_AT_ONCE = 8;
const MOST_OF_FREE_SPACE = 0.8;
/** Builds write to these, so where one is a link to a shared folder, the folder is copied. */
const WRITTEN_BY_BUILDS = /(?:^|\/)(?:node_modules|target|vendor)$/;
/** rustc checks this cache by content, and rejects one that was made at another path. So a moved copy keeps its own. */
const RUSTC_CACHE = /(?:^|\/)target\/(?:[^/]+\/){1,2}incremental$/;

/** When the last mirroring began and ended. A file that has not changed since, on either side, is left alone. */
export interface MirrorTimes {
  began: number;
  ended: number;
}

interface Mirroring {
  contents: Contents;
  /** The live project, and where its copy is stored. */
  folders: Relocation;
  /** The live project, and where the checks see its copy. */
  move: Relocation;
  last: MirrorTimes | undefined;
  signal: AbortSignal | undefined;
}

interface Walk extends Mirroring {
  /** The names in each folder that are ignored, or lead to something that is. */
  leads: Map<string, string[]>;
  outdated: { path: string; stats: Stats }[];
}

/** Removes from the copy all that `contents` does not name, and brings its ignored files up to the live ones. */
export async function mirror(mirroring: Mirroring): Promise<MirrorTimes> {
  const began = Date.now();
  const { contents, signal } = mirroring;
  const walk: Walk = { ...mirroring, leads: new Map(), outdated: [] };
  for (const path of [...contents.ignored, ...contents.aboveIgnored]) {
    const folder = parentOf(path);
    if (!walk.leads.has(folder)) walk.leads.set(folder, []);
    walk.leads.get(folder)?.push(path.slice(path.lastIndexOf("/") + 1));
  }
  visitFolder(walk, "", false);
  requireRoom(walk);
  // Every copy must have ended before a failure frees the folder for another pass.
  const limit = pLimit(COPIES_AT_ONCE);
  const copies = walk.outdated.map(({ path, stats }) =>
    limit(() => (signal?.aborted ? undefined : copyOne(walk, path, stats))),
  );
  const failure = (await Promise.allSettled(copies)).find((outcome) => outcome.status === "rejected");
  if (failure) throw failure.reason;
  signal?.throwIfAborted();
  return { began, ended: Date.now() + 1 };
}

function visitFolder(walk: Walk, folder: string, isIgnored: boolean): void {
  const { contents, folders, move } = walk;
  const live = isIgnored
    ? ifReadable(() => readdirSync(fileAt(folders.from, folder), "latin1"))
    : walk.leads.get(folder);
  for (const name of new Set([...readdirSync(fileAt(folders.to, folder), "latin1"), ...(live ?? [])])) {
    const path = childOf(folder, name);
    if (contents.files.has(path) || (isIgnored && move.from !== move.to && RUSTC_CACHE.test(path))) continue;
    const isTaken = (isIgnored || contents.ignored.has(path)) && !contents.hidden.includes(path);
    visitEntry(walk, path, isTaken ? sourceOf(walk, path) : undefined);
  }
}

function sourceOf({ contents, folders }: Walk, path: string): Stats | undefined {
  const file = fileAt(folders.from, path);
  const stats = ifReadable(() => lstatSync(file, { throwIfNoEntry: false }));
  if (!stats?.isSymbolicLink() || !contents.ignored.has(path)) return stats;
  const real = ifReadable(() => realpathSync(file));
  if (!real || isInside(folders.from, real) || isInside(real, folders.to)) return stats;
  const target = statSync(real);
  return (target.isFile() && target.size <= LARGEST_RELOCATED) || WRITTEN_BY_BUILDS.test(path) ? target : stats;
}

function visitEntry(walk: Walk, path: string, source: Stats | undefined): void {
  const { contents, folders } = walk;
  const file = fileAt(folders.to, path);
  const present = lstatSync(file, { throwIfNoEntry: false });
  if (source?.isDirectory() || contents.folders.has(path) || contents.aboveIgnored.has(path)) {
    const mode = source?.isDirectory() ? (source.mode & 0o777) | 0o700 : undefined;
    if (!present?.isDirectory()) {
      if (present) removeNow(file);
      mkdirSync(file, { mode });
    } else if (~present.mode & 0o700) chmodSync(file, mode ?? 0o755);
    return visitFolder(walk, path, source?.isDirectory() === true);
  }
  if (source && present && isCurrent(walk, source, present)) return;
  if (present) removeNow(file);
  if (source?.isFile()) walk.outdated.push({ path, stats: source });
  else if (source?.isSymbolicLink()) ifReadable(() => symlinkSync(linkTarget(walk, path), file));
}

/** A link is never current: it is as quick to make as to compare. */
function isCurrent({ last, move }: Walk, source: Stats, present: Stats): boolean {
  const isUntouched = last !== undefined && source.ctimeMs < last.began && present.ctimeMs <= last.ended;
  // A file that came with a renamed folder has an old change time.
  const mayBeRelocated = move.from !== move.to && source.size <= LARGEST_RELOCATED;
  const looksAlike =
    Math.abs(source.mtimeMs - present.mtimeMs) < 0.01 && (mayBeRelocated || source.size === present.size);
  return isUntouched && source.isFile() && source.mode === present.mode && looksAlike;
}

/** A link into the project leads into the copy, and one out of it leads where it did. */
function linkTarget({ folders, move }: Walk, path: string): Buffer {
  const [from, to] = [toRaw(folders.from), toRaw(move.to)];
  const text = readlinkSync(fileAt(folders.from, path), "latin1");
  const target = resolve(dirname(join(from, path)), text);
  const staysInside = !isAbsolute(text) && isInside(to, resolve(dirname(join(to, path)), text));
  return Buffer.from(staysInside ? text : relocate(target, { from, to }), "latin1");
}

function requireRoom({ outdated, folders, contents }: Walk): void {
  const bytes = outdated.reduce((sum, { stats }) => sum + stats.size, 0);
  const { bavail, bsize } = statfsSync(folders.to);
  if (bytes <= bavail * bsize * MOST_OF_FREE_SPACE) return;
  let largest = outdated.reduce((one, other) => (other.stats.size > one.stats.size ? other : one)).path;
  while (largest && !contents.ignored.has(largest)) largest = parentOf(largest);
  const gigabytes = (count: number): string => `${(count / 2 ** 30).toFixed(1)} GB`;
  throw new UserError(
    `Checks need a copy of the project's git-ignored files, which take ${gigabytes(bytes)}, and ${folders.to} has ${gigabytes(bavail * bsize)} free. ` +
      `The largest is in ${toText(largest)}. Move that out of the project and link to it, or set XDG_CACHE_HOME to a larger disk.`,
  );
}

async function copyOne({ folders, move }: Walk, path: string, stats: Stats): Promise<void> {
  const [source, target] = [fileAt(folders.from, path), fileAt(folders.to, path)];
  try {
    const mayBeRelocated = move.from !== move.to && stats.size <= LARGEST_RELOCATED;
    const relocated = mayBeRelocated && relocatedText(path, await readFile(source), move);
    if (relocated) {
      await writeFile(target, relocated, "latin1");
      await chmod(target, stats.mode);
    } else await copyFile(source, target, constants.COPYFILE_FICLONE);
    await utimes(target, new Date(), stats.mtimeMs / 1000);
  } catch (error) {
    if (!hasCode(error, ...UNREADABLE) || existsSync(target)) throw error;
  }
}
