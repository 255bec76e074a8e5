import { isAbsolute } from "node:path";
import type { Change, Leftovers } from "../../machines/schemas/results.ts";
import { asFields, fields, git, notEntering, toText, unlessGitFails } from "./git.ts";
import { withGlance } from "./glance.ts";
import { readPatches } from "./patches.ts";
import { withStore } from "./private-index.ts";
import { ignoredPaths, isInFolders, ownFolders, type Project } from "./project.ts";
import { treeChanges } from "./tree-changes.ts";

const MOST_HIDDEN_PATHS = 50;

export interface TreeDiff {
  /** Every change. `patch` is the file's whole unified diff. */
  files: (Change & { patch?: string })[];
  /** The changes that have no patch. */
  leftOut: { path: string; reason: string }[];
}

/** Between two kept trees. A rename is a deletion and an addition. */
export async function changedPaths(project: Project, from: string, to: string): Promise<Change[]> {
  return (await treeChanges(withStore(project), from, to)).map(({ path, status }) => ({ path, status }));
}

/** With `wholeFiles`, each patch has all of its file's unchanged lines as context. */
export async function diffTrees(
  project: Project,
  from: string,
  to: string,
  { wholeFiles = false } = {},
): Promise<TreeDiff> {
  const changes = await treeChanges(withStore(project), from, to);
  const patches = await readPatches(project, [from, to], changes, wholeFiles);
  const diff: TreeDiff = { files: [], leftOut: [] };
  for (const change of changes) {
    const { path, status } = change;
    const found = patches.get(change);
    if (found && "reason" in found) {
      diff.files.push({ path, status });
      diff.leftOut.push({ path, reason: found.reason });
    } else diff.files.push({ path, status, ...found });
  }
  return diff;
}

/** What changed since the fingerprint `tree` was taken, or undefined if that tree is nowhere to be found. */
export function staleFiles(project: Project, tree: string, leftovers: Leftovers): Promise<string[] | undefined> {
  return withGlance(project, (glance) => glance.changedSince(tree, leftovers));
}

/** Untracked paths that are ignored by a rule which no diff can show. A folder ends in a slash. */
export async function hiddenNewPaths(project: Project): Promise<string[]> {
  const folders = ownFolders(project);
  const { evidenceDir } = project.config;
  // Passing over a deeper folder could make its parent count as ignored, and so hide a path beside it.
  const flags = evidenceDir.includes("/") ? [] : [notEntering(evidenceDir)];
  const ignored = (await ignoredPaths(project.root, flags)).filter((path) => !isInFolders(path, folders));
  if (ignored.length === 0) return [];
  // The leading ./ keeps a name that starts with a colon from being read as pathspec magic.
  const input = asFields(ignored.map((path) => `./${path}`));
  const answer = fields((await unlessGitFails(git(project, ["check-ignore", "-z", "-v", "--stdin"], { input }))) ?? "");

  const ignoredFiles = new Set(ignored);
  const isInTree = (rules: string): boolean =>
    !isAbsolute(rules) && /(?:^|\/)\.gitignore$/.test(rules) && !ignoredFiles.has(rules);
  const hidden: string[] = [];
  for (let position = 0; position < answer.length; position += 4) {
    const [rules = "", , pattern = "", path = ""] = answer.slice(position, position + 4);
    if (!pattern.startsWith("!") && !isInTree(rules)) hidden.push(path.slice("./".length));
  }
  // Shallow paths first, so that the inside of one large cache cannot crowd out the rest.
  const depth = (path: string): number => path.replace(/\/$/, "").split("/").length;
  return hidden
    .sort((a, b) => depth(a) - depth(b))
    .slice(0, MOST_HIDDEN_PATHS)
    .map(toText);
}
