import {
  constants,
  existsSync,
  lstatSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  realpathSync,
  renameSync,
  writeFileSync,
} from "node:fs";
import { homedir, tmpdir } from "node:os";
import { join } from "node:path";
import { unlessThrows, UserError } from "../errors.ts";
import { sha256 } from "../hash.ts";
import { ifReadable, mayAccess, textOrEmpty } from "../process/if-readable.ts";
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

/** The folders in which this user's copies may be, the first choice first. */
export function placesForCopies(): string[] {
  const cache =
    process.env.XDG_CACHE_HOME || join(homedir(), process.platform === "darwin" ? "Library/Caches" : ".cache");
  const shared = ["/var/tmp", tmpdir()].map((folder) => join(folder, `crucible-copies-${process.getuid?.()}`));
  return [join(cache, "crucible", "copies"), ...shared];
}

/**
 * Never inside the project, since the two are layers of one overlay. A copy whose own path the checks see avoids a
 * folder such as `.cache`: some programs, Express among them, refuse a file that has one in its path.
 */
export function copiesFolder(root?: string, isSeen = false): string {
  const places = placesForCopies().filter((folder) => !(root && isInside(root, folder)));
  const preferred = isSeen ? places.slice(0, -1).filter((folder) => !folder.includes("/.")) : [];
  const found = [...preferred, ...places].find(makePrivate);
  if (found) return realpathSync(found);
  throw new UserError(
    "Checks run on a copy of the project, and there is no place for one. Set XDG_CACHE_HOME to a folder of yours outside the project.",
  );
}

function makePrivate(folder: string): boolean {
  unlessThrows(() => mkdirSync(folder, { recursive: true, mode: 0o700 }));
  const stats = mayAccess(folder, constants.W_OK) && lstatSync(folder);
  return stats && stats.isDirectory() && stats.uid === process.getuid?.();
}

interface Wanted {
  root: string;
  /** Folders of one purpose are never lent for another. */
  purpose: string;
  /** Picks among the free folders. */
  isReady?: (folder: string) => boolean;
  /** Where they are kept. */
  parent: string;
}

/** Lends `use` a folder that lasts from one pass to the next, and that nobody else has meanwhile. */
export async function withKeptFolder<T>(wanted: Wanted, use: (folder: string) => Promise<T>): Promise<T> {
  const { parent, isReady = () => false } = wanted;
  mkdirSync(parent, { recursive: true });
  const prefix = `${sha256(`${wanted.purpose} ${wanted.root}`).slice(0, 12)}-`;
  const names = readdirSync(parent);
  const own = names.filter((name) => name.startsWith(prefix)).map((name) => join(parent, name));
  const folder = [...own.filter(isReady), ...own].find(takeLease) ?? create(join(parent, prefix), wanted.root);
  try {
    for (const name of names) await removeIfUnneeded(join(parent, name));
    return await use(folder);
  } finally {
    ifReadable(() => renameSync(join(folder, HELD), join(folder, FREE)));
  }
}

function create(prefix: string, root: string): string {
  const folder = mkdtempSync(prefix);
  writeFileSync(join(folder, PROJECT), root);
  writeFileSync(join(folder, HELD), "");
  return folder;
}

function leaseOf(folder: string): string | undefined {
  return ifReadable(() => readdirSync(folder))?.find((name) => name.startsWith(LEASE));
}

/** Another process may take or remove the folder at any moment. */
function takeLease(folder: string): boolean {
  const lease = leaseOf(folder);
  if (lease === undefined) return false;
  const taken = ifReadable(() => {
    if (lease !== FREE && !hasEnded(lease.slice(LEASE.length), lstatSync(join(folder, lease)).ctimeMs)) return false;
    renameSync(join(folder, lease), join(folder, HELD));
    return true;
  });
  return taken === true;
}

/** A folder with no lease file is one whose making or removal was cut short. */
async function removeIfUnneeded(folder: string): Promise<void> {
  const hasLease = leaseOf(folder) !== undefined;
  const idleMs = Date.now() - (ifReadable(() => lstatSync(folder))?.mtimeMs ?? Date.now());
  const root = textOrEmpty(join(folder, PROJECT));
  const isUnneeded = hasLease ? (idleMs > UNUSED_MS || !existsSync(root)) && takeLease(folder) : idleMs > UNFINISHED_MS;
  if (isUnneeded) await removeFolder(folder);
}
