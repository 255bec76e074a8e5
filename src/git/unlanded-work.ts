// What this checkout's repository holds that the published trunk does not.
import type { Checkout } from "./checkout.ts";
import { fields, git, toText } from "./git.ts";
import { readPosition } from "./trunk.ts";
import { parseChanges, type TreeChange } from "./tree-changes.ts";

/** Whether work that is not merged and pushed may hold this change: it changes that file, and the trunk never took the change. */
export type IsUnlanded = (change: { path: string; before?: { hash: string }; after?: { hash: string } }) => boolean;

/** A commit's date may lie before the run that proved it, as under `--base`, and clocks differ. */
const LEEWAY_MS = 7 * 24 * 60 * 60 * 1000;

/** Of the working folder, the stashes and every local branch. The trunk's history is read back to `since`. */
export async function unlandedWork(project: Checkout, since: number): Promise<IsUnlanded> {
  const { refs = [] } = readPosition(project).trunk ?? {};
  const remote = refs.filter((ref) => ref.startsWith("refs/remotes/"));
  const trunk = remote.length > 0 ? remote : refs;
  const stashes = (await git(project, ["stash", "list", "--format=%H"])).split("\n").filter(Boolean);
  const [unlanded, landed, status] = await Promise.all([
    changesIn(project, ["--branches", "--ignore-missing", "HEAD", ...stashes, "--not", ...trunk]),
    trunk.length > 0 ? changesIn(project, [`--since=${new Date(since - LEEWAY_MS).toISOString()}`, ...trunk]) : [],
    git(project, ["status", "--porcelain", "-z", "--no-renames", "--untracked-files=all"]),
  ]);
  const paths = new Set([
    ...unlanded.map(({ path }) => path),
    ...fields(toText(status)).map((entry) => entry.slice(3)),
  ]);
  const taken = new Set(landed.map(keyOf));
  // A change that was reverted on the trunk may be made again.
  for (const change of unlanded) taken.delete(keyOf(change));
  return (change) => paths.has(change.path) && !taken.has(keyOf(change));
}

async function changesIn(project: Checkout, revisions: string[]): Promise<TreeChange[]> {
  const format = ["--raw", "-z", "--no-abbrev", "--no-renames", "--format=", "--root", "--diff-merges=first-parent"];
  return parseChanges(await git(project, ["log", ...format, "--no-show-signature", ...revisions, "--"]));
}

function keyOf({ path, before, after }: Parameters<IsUnlanded>[0]): string {
  return [path, before?.hash, after?.hash].join("\0");
}
