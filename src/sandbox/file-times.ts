// make, Cargo and Python's bytecode go by modification times, and the git-ignored build output was made from the live
// files. So a file that equals the live one gets the live one's time, and any other gets the present time.
import { lutimesSync } from "node:fs";
import { posix } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { fileAt } from "../git/git.ts";
import { statOf } from "../git/working-files.ts";
import type { IndexedFolder } from "./indexed-folder.ts";
import { ifPresent } from "../process/if-readable.ts";

/** How a part's tree stands to the live files. Paths are raw. */
export interface LiveComparison {
  /** Touched in the live folder since the last comparison, or new to the tree. */
  touched: string[];
  /** The files from which the build output cannot have been made. */
  unbuilt: string[];
}

export async function compareWithLive(
  live: IndexedFolder,
  { isNewTree, hasOutput, hidden }: { isNewTree: boolean; hasOutput: boolean; hidden: string[] },
): Promise<LiveComparison> {
  if (isNewTree) await live.readTree();
  const [touched, extra] = await Promise.all([live.touched(), hasOutput ? live.extra(hidden) : []]);
  if (touched.length > 0) await live.refresh();
  const differing = touched.length > 0 ? await live.touched() : [];
  return { touched, unbuilt: [...differing, ...builtAlongWith(extra, live.part.files)] };
}

/**
 * Say the live folder has `new.c`, which this tree lacks. The ignored program was linked with it and is newer than every
 * source here, so make would keep it. To force a rebuild, this gives the `.c` files below the nearest folder that has any,
 * or failing those every file.
 */
function builtAlongWith(extra: string[], files: string[]): string[] {
  if (extra.length === 0) return [];
  const held = new Set(files.flatMap(placesOf));
  const nearest = new Set(extra.map((path) => placesOf(path).find((place) => held.has(place))));
  return nearest.has(undefined) ? files : files.filter((path) => placesOf(path).some((place) => nearest.has(place)));
}

/** The file's type in each folder above it, the nearest first. */
function placesOf(path: string): string[] {
  const names = path.split("/");
  return names.map((_, depth) => `${names.slice(0, -depth - 1).join("/")}/*${posix.extname(path)}`);
}

export async function setFileTimes(copy: IndexedFolder, asLive: Iterable<string>, unbuilt: string[]): Promise<void> {
  const { root } = copy.part.repository;
  const setTime = (path: string, ms: number): void =>
    ifPresent(() => lutimesSync(fileAt(copy.root, path), new Date(), ms / 1000));
  for (const path of asLive) {
    const live = statOf(root, path);
    if (live) setTime(path, live.mtimeMs);
  }
  // Python takes bytecode for current if its source has the same size and was written in the same second.
  const second = Math.floor(Date.now() / 1000);
  const looksTheSame = (path: string): boolean => {
    const live = path.endsWith(".py") ? statOf(root, path) : undefined;
    return Math.floor((live?.mtimeMs ?? 0) / 1000) === second && live?.size === statOf(copy.root, path)?.size;
  };
  if (unbuilt.some(looksTheSame)) await sleep(1005 - (Date.now() % 1000));
  const now = Date.now();
  for (const path of unbuilt) setTime(path, now);
}
