import { copyFileSync, statSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { fields, isSwitchedOn, notEntering, toText } from "./git.ts";
import { IndexListing } from "./index-listing.ts";
import type { PrivateIndex } from "./private-index.ts";
import { statOf } from "./working-files.ts";

/** How the working tree stands to the user's index. Paths are raw. */
export interface WorkingChanges {
  listing: IndexListing;
  untracked: string[];
  deleted: Set<string>;
  /** Tracked paths whose entry cannot be taken on trust. */
  suspect: Set<string>;
}

const STATUS = ["status", "--porcelain", "-z", "--untracked-files=no", "--no-renames", "--ignore-submodules=all"];

/** Fills `index` with a copy of the user's, and compares it with the working tree outside `skippedFolder`. */
export async function findWorkingChanges(index: PrivateIndex, skippedFolder?: string): Promise<WorkingChanges> {
  copyUserIndex(index);
  const skipped = skippedFolder && statOf(index.root, skippedFolder) ? [toText(skippedFolder)] : [];
  // The search for new files runs beside the check of the tracked ones.
  const [status, listing] = await Promise.all([
    index.run([...STATUS, "--", ...skipped.map((folder) => `:(exclude,literal)${folder}`)]),
    IndexListing.of(index, ["--others", "--exclude-standard", ...skipped.map(notEntering)]),
  ]);
  const untracked = listing.untracked.map((path) => path.replace(/\/$/, ""));
  const changes: WorkingChanges = { listing, untracked, deleted: new Set(), suspect: new Set() };

  for (const line of fields(status)) {
    const path = line.slice(3);
    if (/^[^UD]D/.test(line)) changes.deleted.add(path);
    else if (line[1] !== " ") changes.suspect.add(path);
  }

  const unwatched = listing.unwatched();
  const absent = new Set(unwatched.filter(({ tag, path }) => /s/i.test(tag) && !statOf(index.root, path)));
  const isSparse = absent.size > 0 && (await isSwitchedOn(index, "core.sparseCheckout"));
  for (const entry of unwatched) {
    if (!(isSparse && absent.has(entry))) changes.suspect.add(entry.path);
  }
  return changes;
}

/** Git rereads any file that is as new as its index. A copy with a later time would hide an edit in that same second. */
function copyUserIndex({ repository, file }: PrivateIndex): void {
  const original = join(repository.gitFolder, "index");
  const stats = statSync(original, { throwIfNoEntry: false });
  if (!stats) return;
  copyFileSync(original, file);
  const seconds = Math.floor(stats.mtimeMs / 1000);
  utimesSync(file, seconds, seconds);
}
