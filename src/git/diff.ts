import { isAbsolute } from "node:path";
import type { Change } from "../../machines/schemas/results.ts";
import type { FileDiff, NestedChange } from "../guard/diff-rules.ts";
import { asFields, fields, git, gitOrEmpty, headCommit, notEntering, toText, unlessGitFails } from "./git.ts";
import { type PatchOptions, readPatches } from "./patches.ts";
import { GITLINK, withPrivateIndex, withStore } from "./private-index.ts";
import { type Checkout, ignoredPaths, isInFolders, ownFolders } from "./checkout.ts";
import { isNested, type TreeChange, treeChanges } from "./tree-changes.ts";
import { pathsCommittedHere } from "./merges.ts";
import { repositoryAt } from "./working-files.ts";

const MOST_HIDDEN_PATHS = 50;

export interface TreeDiff {
  /** Every change. A patch is for reading: it is in UTF-8 whatever the file is in, and shows a NUL as ␀. */
  files: FileDiff[];
  /** The changes that have no patch. */
  leftOut: { path: string; reason: string }[];
  /** The nested repositories among those. */
  nested: NestedChange[];
}

/** Between two kept trees. A rename is a deletion and an addition. */
export async function changedPaths(project: Checkout, from: string, to: string): Promise<Change[]> {
  return (await treeChanges(withStore(project), from, to)).map(({ path, status }) => ({ path, status }));
}

/** It descends into the nested repositories that changed. */
export async function diffTrees(
  project: Checkout,
  from: string,
  to: string,
  options: Pick<PatchOptions, "withText"> = {},
): Promise<TreeDiff> {
  const diff: TreeDiff = { files: [], leftOut: [], nested: [] };
  await addChanges(diff, project, await treeChanges(withStore(project), from, to), options);
  return diff;
}

async function addChanges(
  diff: TreeDiff,
  project: Checkout,
  changes: TreeChange[],
  options: PatchOptions,
): Promise<void> {
  const patches = await withPrivateIndex(project, {}, (index) => readPatches(index, changes, options));
  for (const change of changes) {
    const found = patches.get(change);
    if (!found) continue;
    const { status } = change;
    const path = (options.prefix ?? "") + change.path;
    if (isNested(change)) {
      const inside = await nestedChanges(project, change);
      if (inside) {
        await addChanges(diff, inside.inner, inside.own, { ...options, prefix: `${path}/` });
        if (inside.upstream.length === 0 && inside.own.length > 0) continue;
      }
      const upstream = inside?.upstream.map((one) => ({ path: `${path}/${one.path}`, status: one.status }));
      diff.nested.push({ path, upstream });
    }
    if ("reason" in found) {
      diff.files.push({ path, status });
      diff.leftOut.push({ path, reason: found.reason });
    } else diff.files.push({ path, status, ...found });
  }
}

/** An untracked path that git ignores, and why. A folder ends in a slash. */
export interface IgnoredPath {
  path: string;
  /** The file that holds the pattern: absolute, or relative to the project. */
  rules: string;
  pattern: string;
  /** Whether a diff can show that file. */
  isRuleInTree: boolean;
}

/** Those outside Crucible's own folders. */
export async function explainIgnored(project: Checkout): Promise<IgnoredPath[]> {
  const folders = ownFolders(project);
  const { evidenceDir } = project.config;
  // Passing over a deeper folder could make its parent count as ignored, and so hide a path beside it.
  const flags = evidenceDir.includes("/") ? [] : [notEntering(evidenceDir)];
  const ignored = (await ignoredPaths(project.root, flags)).filter((path) => !isInFolders(path, folders));
  if (ignored.length === 0) return [];
  // The leading ./ keeps a name that starts with a colon from being read as pathspec magic.
  const input = asFields(ignored.map((path) => `./${path}`));
  const answer = fields(toText(await gitOrEmpty(project, ["check-ignore", "-z", "-v", "--stdin"], input)));

  const ignoredFiles = new Set(ignored.map(toText));
  const explained: IgnoredPath[] = [];
  for (let position = 0; position < answer.length; position += 4) {
    const [rules = "", , pattern = "", path = ""] = answer.slice(position, position + 4);
    const isRuleInTree = !isAbsolute(rules) && /(?:^|\/)\.gitignore$/.test(rules) && !ignoredFiles.has(rules);
    if (!pattern.startsWith("!")) explained.push({ path: path.slice("./".length), rules, pattern, isRuleInTree });
  }
  return explained;
}

/** The paths that are ignored by a rule which no diff can show. */
export function hiddenNewPaths(ignored: IgnoredPath[]): string[] {
  // Shallow paths first, so that the inside of one large cache cannot crowd out the rest.
  const depth = (path: string): number => path.replace(/\/$/, "").split("/").length;
  return ignored
    .flatMap(({ path, isRuleInTree }) => (isRuleInTree ? [] : [path]))
    .sort((a, b) => depth(a) - depth(b))
    .slice(0, MOST_HIDDEN_PATHS);
}

/** What changed in a nested repository. Paths are relative to it. */
interface NestedChanges {
  /** The nested repository, with the outer project's store. */
  inner: Checkout;
  own: TreeChange[];
  /** Those that came with commits made elsewhere, as by a clone or a move to a newer version. */
  upstream: TreeChange[];
}

/** Undefined if the repository is gone, or lacks the objects of either side. */
async function nestedChanges(project: Checkout, { before, after }: TreeChange): Promise<NestedChanges | undefined> {
  if (after?.mode !== GITLINK || (before && before.mode !== GITLINK)) return undefined;
  const repository = await repositoryAt(project.root, after.path);
  if (!repository) return undefined;
  const inner = { ...project, ...repository };
  const nothing = (await git(inner, ["hash-object", "-t", "tree", "--stdin"], { input: "" })).trim();
  const [head, committed] = await Promise.all([headCommit(inner), pathsCommittedHere(inner)]);
  const since = (tree: string): Promise<TreeChange[] | undefined> =>
    unlessGitFails(treeChanges(withStore(inner), tree, after.hash));
  const [changes, uncommitted] = await Promise.all([since(before?.hash ?? nothing), since(head ?? nothing)]);
  if (!changes || !uncommitted) return undefined;

  const ownPaths = new Set([...committed, ...uncommitted.map(({ path }) => path)]);
  const isOwn = (change: TreeChange): boolean => ownPaths.has(change.path) || isNested(change);
  // An edit to a fresh clone is shown as an edit, not as a whole new file.
  const isFreshClone = !before && head !== null && committed.length === 0;
  const own = isFreshClone ? uncommitted : changes.filter(isOwn);
  return { inner, own, upstream: changes.filter((change) => !isOwn(change)) };
}
