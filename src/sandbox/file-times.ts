// make, Cargo and Python's bytecode go by modification times, and the git-ignored build output was made from the live
// files. So a file that equals the live one gets the live one's time, and any other gets the present time.
import { lutimesSync } from "node:fs";
import { extname } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { fileAt } from "../git/git.ts";
import { statOf } from "../git/working-files.ts";
import type { Contents } from "./contents.ts";
import type { IndexedFolder } from "./indexed-folder.ts";
import { ifPresent } from "../process/if-readable.ts";

/** One repository of a copy, while it is brought up to date. Paths are raw. */
export interface PartOfCopy {
  copy: IndexedFolder;
  live: IndexedFolder;
  /** The tree that it had, if that is known. */
  lastTree: string | undefined;
  /** The files whose time may no longer be the live one's. */
  retimed: Set<string>;
  /** The files from which the build output cannot have been made. */
  unbuilt: string[];
}

export async function compareWithLive(part: PartOfCopy, { ignored, hidden }: Contents): Promise<void> {
  const { live, lastTree, retimed } = part;
  if (lastTree !== live.part.tree) await live.readTree();
  const [touched, extra] = await Promise.all([live.touched(), ignored.size > 0 ? live.extra(hidden) : []]);
  for (const path of touched) retimed.add(path);
  if (touched.length > 0) await live.refresh();
  const differing = touched.length > 0 ? await live.touched() : [];
  part.unbuilt = [...differing, ...builtAlongWith(extra, live.part.files)];
}

/**
 * Say the live folder has `new.c`, which this tree lacks. The ignored program was linked with it and is newer than every
 * source here, so make would keep it. To force a rebuild, this gives the `.c` files, or failing those every file.
 */
function builtAlongWith(extra: string[], files: string[]): string[] {
  const types = new Set(extra.map((path) => extname(path)));
  const alike = files.filter((path) => types.has(extname(path)));
  return new Set(alike.map((path) => extname(path))).size === types.size ? alike : files;
}

export async function setFileTimes({ copy, retimed, unbuilt }: PartOfCopy): Promise<void> {
  const { root } = copy.part.repository;
  const setTime = (path: string, ms: number): void =>
    ifPresent(() => lutimesSync(fileAt(copy.root, path), new Date(), ms / 1000));
  for (const path of retimed) {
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
  if (retimed.size + unbuilt.length > 0) await copy.refresh();
}
