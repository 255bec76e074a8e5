import type { Facts } from "../../machines/schemas/facts.ts";
import { git, gitNow, gitOrEmpty, type GitPlace, toText } from "./git.ts";
import { GITLINK } from "./private-index.ts";

/** A path that differs between two trees, with its entry in each tree that has it. */
export type TreeChange = NonNullable<Facts["changes"]>[number];

const RAW_CHANGE = /:(\d+) (\d+) (\w+) (\w+) (\w+)\0([^\0]+)\0/g;
export const DIFF_TREE = ["diff-tree", "-r", "--no-renames", "--ignore-submodules=none"];

export function rawPathOf({ before, after }: TreeChange): string {
  return (after ?? before)?.path ?? "";
}

export async function treeChanges(place: GitPlace, from: string, to: string): Promise<TreeChange[]> {
  if (from === to) return [];
  return parseChanges(await git(place, listing(from, to)));
}

/** Waits for the answer. Undefined where one of the trees is gone. */
export function treeChangesNow(place: GitPlace, from: string, to: string): TreeChange[] | undefined {
  const raw = gitNow(place, listing(from, to));
  return raw === undefined ? undefined : parseChanges(raw);
}

/** The new raw path of each file that was renamed between two commits, as a merge would find it. `from` may be gone. */
export async function renamesBetween(place: GitPlace, from: string, to: string): Promise<Map<string, string>> {
  const query = ["diff-tree", "-r", "-z", "--name-status", "--find-renames", "--diff-filter=R", "--end-of-options"];
  const output = await gitOrEmpty(place, [...query, from, to, "--"]);
  return new Map(Array.from(output.matchAll(/R\d+\0([^\0]+)\0([^\0]+)\0/g), ([, old = "", now = ""]) => [old, now]));
}

function listing(from: string, to: string): string[] {
  return [...DIFF_TREE, "-z", "--raw", "--end-of-options", from, to, "--"];
}

/** From `--raw -z`, of a diff or of a log. */
export function parseChanges(raw: string): TreeChange[] {
  return Array.from(
    raw.matchAll(RAW_CHANGE),
    ([, oldMode = "", mode = "", oldHash = "", hash = "", letter, path = ""]) => {
      const before = letter === "A" ? undefined : { mode: oldMode, hash: oldHash, path };
      const after = letter === "D" ? undefined : { mode, hash, path };
      return { path: toText(path), status: before ? (after ? "modified" : "deleted") : "added", before, after };
    },
  );
}

export function isNested({ before, after }: TreeChange): boolean {
  return before?.mode === GITLINK || after?.mode === GITLINK;
}
