// Work could keep a suite green by changing the suite. So the new code also runs with the old tests and runner settings.
import { posix } from "node:path";
import { fields, git, toRaw, toText } from "../../git/git.ts";
import { type IndexEntry, removal, withPrivateIndex, withStore } from "../../git/private-index.ts";
import { productFilesAmong } from "../../git/product-files.ts";
import { DIFF_TREE, type TreeChange, treeChanges } from "../../git/tree-changes.ts";
import { readTreeFile } from "../../git/tree-files.ts";
import { testArtifactKind } from "../../guard/testing/test-paths.ts";
import type { Project } from "../../project/project.ts";
import { linesReachedBy, restorerFor } from "./runner-settings.ts";

export interface JudgedWork {
  project: Project;
  baseTree: string;
  tree: string;
  changes: TreeChange[];
}

/** One file to put back. A `rewritten` test or helper lost lines, and an `extended` test only gained some. */
export interface Restoration {
  path: string;
  role: "settings" | "rewritten" | "helper" | "extended" | "new";
  entry: IndexEntry;
}

/** A build file or a module may name such a test, and would not compile without it. */
const BUILT_BY_NAME = /\.(?:rs|c|cc|cpp|cxx|h|hpp|zig|hs|swift)$/;
const HOLDS_ONLY_CASES = /^test_|[._-](?:test|spec)s?\.|Tests?\./;

export async function workBetween(project: Project, baseTree: string, tree: string): Promise<JudgedWork> {
  return { project, baseTree, tree, changes: await treeChanges(withStore(project), baseTree, tree) };
}

export async function textIn(project: Project, tree: string, path: string): Promise<string> {
  const file = await readTreeFile(project, tree, path);
  return "text" in file ? file.text : "";
}

/** What gives the path its version on one side of the change. */
export function entryOn(side: "before" | "after", change: TreeChange): IndexEntry {
  return change[side] ?? removal((change.before ?? change.after) as IndexEntry);
}

async function pathsThatLostLines({ project, baseTree, tree }: JudgedWork): Promise<Set<string>> {
  const counts = fields(toText(await git(withStore(project), [...DIFF_TREE, "-z", "--numstat", baseTree, tree])));
  return new Set(counts.flatMap((line) => /^\S+\t(?!0\t)\S+\t([^]*)$/.exec(line)?.[1] ?? []));
}

export async function testChanges({ project, baseTree, changes }: JudgedWork): Promise<TreeChange[]> {
  const candidates = changes.filter(({ path }) => testArtifactKind(path) !== undefined);
  const paths = candidates.map(({ path }) => path);
  const product = new Set(await productFilesAmong(project, baseTree, paths));
  return candidates.filter(({ path }) => !product.has(path));
}

/** A new test is left out, since it could stub what the old ones rely on. New data stays, since the new code may read it. */
async function testRestorations(work: JudgedWork): Promise<Restoration[]> {
  const changes = (await testChanges(work)).filter(({ path, status }) => {
    const kind = testArtifactKind(path);
    return status !== "added" || (kind !== "fixture" && kind !== "snapshot" && !BUILT_BY_NAME.test(path));
  });
  if (changes.length === 0) return [];
  const rewritten = await pathsThatLostLines(work);
  const roleOf = ({ path, status }: TreeChange): Restoration["role"] => {
    if (testArtifactKind(path) === "test configuration") return "settings";
    if (rewritten.has(path)) return "rewritten";
    if (!HOLDS_ONLY_CASES.test(posix.basename(path))) return "helper";
    return status === "added" ? "new" : "extended";
  };
  return changes.map((change) => ({ path: change.path, role: roleOf(change), entry: entryOn("before", change) }));
}

async function settingsRestorations(work: JudgedWork, run: string): Promise<Restoration[]> {
  const { project, baseTree, tree, changes } = work;
  const changedManifests = changes.map(({ path }) => path).filter((path) => posix.basename(path) === "package.json");
  const manifests = [...new Set(["package.json", ...changedManifests])].map((path) => textIn(project, baseTree, path));
  const lines = linesReachedBy(run, await Promise.all(manifests));
  const restorations: Restoration[] = [];
  for (const change of changes) {
    const { path, after } = change;
    const restore = testArtifactKind(path) === undefined ? restorerFor(path, lines) : undefined;
    const putBack = (entry: IndexEntry): number => restorations.push({ path, role: "settings", entry });
    if (restore === "whole") putBack(entryOn("before", change));
    if (typeof restore !== "function" || !after) continue;
    const [old, now] = await Promise.all([textIn(project, baseTree, path), textIn(project, tree, path)]);
    const text = restore(old, now);
    const store = (): Promise<string> =>
      withPrivateIndex(project, { keep: true }, (index) => index.storeBlob(toRaw(text)));
    if (text === old || text === "") putBack(entryOn("before", change));
    else if (text !== now) putBack({ ...after, hash: await store() });
  }
  return restorations;
}

/** All that the work changed about how the check `run` judges it. */
export async function restorationsFor(work: JudgedWork, run: string): Promise<Restoration[]> {
  return (await Promise.all([settingsRestorations(work, run), testRestorations(work)])).flat();
}

export function treeWith(project: Project, tree: string, entries: IndexEntry[]): Promise<string> {
  return withPrivateIndex(project, { keep: true }, (index) => index.treeWith(tree, entries));
}
