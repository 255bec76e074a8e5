import type { Change } from "../../machines/schemas/results.ts";
import { fields, type GitPlace, git, toText } from "./git.ts";
import type { Entry } from "./private-index.ts";

/** A path that differs between two trees, with its entry in each tree that has it. */
export interface TreeChange extends Change {
  before?: Entry;
  after?: Entry;
}

export const DIFF_TREE = ["diff-tree", "-r", "--no-renames", "--ignore-submodules=none"];

export async function treeChanges(place: GitPlace, from: string, to: string): Promise<TreeChange[]> {
  if (from === to) return [];
  const output = fields(await git(place, [...DIFF_TREE, "-z", "--raw", "--end-of-options", from, to, "--"]));
  const changes: TreeChange[] = [];
  for (let position = 0; position < output.length; position += 2) {
    const [summary = "", path = ""] = output.slice(position, position + 2);
    const [oldMode = "", newMode = "", oldHash = "", newHash = "", letter] = summary.slice(1).split(" ");
    const before = letter === "A" ? undefined : { mode: oldMode, hash: oldHash, path };
    const after = letter === "D" ? undefined : { mode: newMode, hash: newHash, path };
    changes.push({ path: toText(path), status: before ? (after ? "modified" : "deleted") : "added", before, after });
  }
  return changes;
}
