import { git, headCommit, unlessGitFails } from "./git.ts";
import { pathsCommittedHere } from "./merges.ts";
import { GITLINK, withStore } from "./private-index.ts";
import type { Checkout } from "./checkout.ts";
import { type TreeChange, treeChanges } from "./tree-changes.ts";
import { repositoryAt } from "./working-files.ts";

/** What changed in a nested repository. Paths are relative to it. */
export interface NestedChanges {
  /** The nested repository, with the outer project's store. */
  inner: Checkout;
  trees: [string, string];
  changes: TreeChange[];
  /** Those that came with commits made elsewhere, as by a clone or a move to a newer version. */
  upstream: TreeChange[];
}

export function isNested({ before, after }: TreeChange): boolean {
  return before?.mode === GITLINK || after?.mode === GITLINK;
}

/** Undefined if the repository is gone, or lacks the objects of either side. */
export async function nestedChanges(
  project: Checkout,
  { before, after }: TreeChange,
): Promise<NestedChanges | undefined> {
  if (after?.mode !== GITLINK || (before && before.mode !== GITLINK)) return undefined;
  const repository = await repositoryAt(project.root, after.path);
  if (!repository) return undefined;
  const inner = { ...project, ...repository };
  const nothing = (await git(inner, ["hash-object", "-t", "tree", "--stdin"], { input: "" })).trim();
  const [head, committed] = await Promise.all([headCommit(inner), pathsCommittedHere(inner)]);
  const since = (tree: string): Promise<TreeChange[] | undefined> =>
    unlessGitFails(treeChanges(withStore(inner), tree, after.hash));
  const from = before?.hash ?? nothing;
  const [changes, uncommitted] = await Promise.all([since(from), since(head ?? nothing)]);
  if (!changes || !uncommitted) return undefined;

  const own = new Set([...committed, ...uncommitted.map(({ path }) => path)]);
  const upstream = changes.filter((change) => !own.has(change.path) && !isNested(change));
  // An edit to a fresh clone is shown as an edit, not as a whole new file.
  const isFreshClone = !before && head !== null && committed.length === 0;
  return isFreshClone
    ? { inner, trees: [head, after.hash], changes: uncommitted, upstream }
    : { inner, trees: [from, after.hash], changes, upstream };
}
