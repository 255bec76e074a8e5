import {
  accessSync,
  constants,
  existsSync,
  lstatSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  realpathSync,
  renameSync,
  writeFileSync,
} from "node:fs";
import { homedir, tmpdir } from "node:os";
import { join } from "node:path";
import { hasCode, UserError } from "../errors.ts";
import { sha256 } from "../hash.ts";
import { hasEnded, OWNER } from "../process/owners.ts";
import { removeFolder } from "../process/scratch-folders.ts";
import { isInside } from "../project/paths.ts";

const UNUSED_MS = 7 * 24 * 60 * 60 * 1000;
const UNFINISHED_MS = 60 * 1000;

/** Each kept folder has one lease file, named `lease-free` or after its holder. Only one process can rename it. */
const LEASE = "lease-";
const FREE = `${LEASE}free`;
const HELD = `${LEASE}${OWNER}`;
const PROJECT = "project";

/** Where this user's copies are kept. It is never inside the project, since the two are layers of one overlay. */
export function copiesFolder(root?: string): string {
  const candidates = [
    join(process.env.XDG_CACHE_HOME || join(homedir(), ".cache"), "crucible", "copies"),
    join(tmpdir(), `crucible-copies-${process.getuid?.()}`),
  ];
  const found = candidates.find((folder) => !(root && isInside(root, folder)) && makePrivate(folder));
  if (found) return realpathSync(found);
  throw new UserError(
    `Checks run on a copy of the project, and there is no place for one. Set XDG_CACHE_HOME to a folder of yours outside the project. Tried: ${candidates.join(", ")}`,
  );
}

function makePrivate(folder: string): boolean {
  try {
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    accessSync(folder, constants.W_OK);
    const stats = lstatSync(folder);
    return stats.isDirectory() && stats.uid === process.getuid?.();
  } catch {
    return false;
  }
}

interface Wanted {
  root: string;
  /** Folders of one purpose are never lent for another. */
  purpose: string;
  /** Picks among the free folders. */
  isReady(folder: string): boolean;
}

/** Lends `use` a folder that lasts from one pass to the next, and that nobody else has meanwhile. */
export async function withKeptFolder<T>(wanted: Wanted, use: (folder: string) => Promise<T>): Promise<T> {
  const parent = copiesFolder(wanted.root);
  const prefix = `${sha256(`${wanted.purpose} ${wanted.root}`).slice(0, 12)}-`;
  const names = readdirSync(parent);
  const own = names.filter((name) => name.startsWith(prefix)).map((name) => join(parent, name));
  const folder = [...own.filter(wanted.isReady), ...own].find(takeLease) ?? create(join(parent, prefix), wanted.root);
  try {
    for (const name of names) await removeIfUnneeded(join(parent, name));
    return await use(folder);
  } finally {
    unlessGone(() => renameSync(join(folder, HELD), join(folder, FREE)));
  }
}

function create(prefix: string, root: string): string {
  const folder = mkdtempSync(prefix);
  writeFileSync(join(folder, PROJECT), root);
  writeFileSync(join(folder, HELD), "");
  return folder;
}

/** Another process may take or remove a folder at any moment. */
function unlessGone<T>(action: () => T): T | undefined {
  try {
    return action();
  } catch (error) {
    if (hasCode(error, "ENOENT", "ENOTDIR", "EACCES")) return undefined;
    throw error;
  }
}

function leaseOf(folder: string): string | undefined {
  return unlessGone(() => readdirSync(folder))?.find((name) => name.startsWith(LEASE));
}

function takeLease(folder: string): boolean {
  const lease = leaseOf(folder);
  if (lease === undefined) return false;
  const taken = unlessGone(() => {
    if (lease !== FREE && !hasEnded(lease.slice(LEASE.length), lstatSync(join(folder, lease)).ctimeMs)) return false;
    renameSync(join(folder, lease), join(folder, HELD));
    return true;
  });
  return taken === true;
}

/** A folder with no lease file is one whose making or removal was cut short. */
async function removeIfUnneeded(folder: string): Promise<void> {
  const hasLease = leaseOf(folder) !== undefined;
  const idleMs = Date.now() - (unlessGone(() => lstatSync(folder))?.mtimeMs ?? Date.now());
  const root = unlessGone(() => readFileSync(join(folder, PROJECT), "utf8"));
  const isUnneeded = hasLease
    ? (idleMs > UNUSED_MS || !root || !existsSync(root)) && takeLease(folder)
    : idleMs > UNFINISHED_MS;
  if (isUnneeded) await removeFolder(folder);
}
