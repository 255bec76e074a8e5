import { statSync } from "node:fs";
import { join } from "node:path";
import type { Mark } from "../../machines/checkout/records.ts";
import type { Base } from "../../machines/forge/records.ts";
import { fingerprint } from "../git/fingerprint.ts";
import { git, headCommit, lines, unlessGitFails } from "../git/git.ts";
import { mergeVersions, treeWith, type FileVersion } from "../git/file-versions.ts";
import { withPrivateIndex, withStore } from "../git/private-index.ts";
import { isInFolders, ownFolders } from "../git/checkout.ts";
import type { Project } from "../project/project.ts";
import { rawPathOf, type TreeChange, treeChanges } from "../git/tree-changes.ts";
import { ownCommits, stashedSince, type MarkedTurn, type Written, writtenBy } from "./own-commits.ts";
import { keptTreeOf } from "../git/tree-store.ts";

/** By raw path. */
type Changes = Map<string, TreeChange>;

export function workingTree(project: Project): Promise<string> {
  return fingerprint(project, { keep: true });
}

/** A mark on the tree as it is now, or on one that is kept already. */
export async function takeMark(project: Project, kept?: string): Promise<Mark> {
  const at = Math.floor(Date.now() / 1000);
  const logs = stampOfLogs(project);
  const [tree, commit, moves, seen] = await Promise.all([
    kept ?? workingTree(project),
    headCommit(project),
    unlessGitFails(git(project, ["rev-list", "--walk-reflogs", "--count", "HEAD", "--"])),
    unlessGitFails(git(project, ["rev-list", "--branches", `--max-age=${at}`, "--max-count=100", "--"])),
  ]);
  return { tree, commit, moves: Number(moves ?? 0), at, logs, seen: lines(seen ?? "") };
}

/** For a session that was at work before any mark could be taken: all that is uncommitted counts as its own. */
export async function markAtHead(project: Project): Promise<Mark> {
  return takeMark(project, await keptTreeOf(project, await headCommit(project)));
}

/**
 * The mark, moved by what pulls, merges and checkouts have brought, and by what was uncommitted at the mark
 * and has been put away in a stash or on a branch. A file in which the session committed something new stays its own.
 */
export async function baseOf(project: Project, mark: Mark): Promise<Base> {
  const unmoved = { tree: mark.tree, commit: mark.commit };
  const head = await headCommit(project);
  if (!head || !mark.commit || (head === mark.commit && mark.logs === stampOfLogs(project))) return unmoved;
  const [brought, uncommitted, commits] = await Promise.all([
    changesBetween(project, mark.commit, head),
    changesBetween(project, mark.commit, mark.tree),
    unlessGitFails(ownCommits(project, mark, head)),
  ]);
  if (!brought || !uncommitted || !commits) return unmoved;

  const own = new Set<string>();
  const putAway = new Set<string>();
  for (const [turn, hashes] of commits) {
    if (hashes.length === 0) continue;
    const given = turn === mark ? uncommitted : await changesBetween(project, turn.commit, turn.tree);
    for (const version of await writtenBy(project, hashes)) {
      if (!isAmong(given, version)) own.add(version.path);
      else if (turn === mark) putAway.add(version.path);
    }
  }
  for (const version of uncommitted.size > 0 ? await stashedSince(project, mark.at) : []) {
    if (isAmong(uncommitted, version)) putAway.add(version.path);
  }
  const touched = [...uncommitted].filter(([path]) => !own.has(path) && (brought.has(path) || putAway.has(path)));
  const dirty = touched.length > 0 ? await changesBetween(project, head, await workingTree(project)) : undefined;

  const tree = await withPrivateIndex(project, { keep: true }, async (index) => {
    const versions = new Map<string, FileVersion | undefined>();
    for (const [path, { after }] of brought) if (!own.has(path)) versions.set(path, after);
    for (const [path, { before, after }] of touched) {
      const theirs = brought.get(path)?.after;
      if (!brought.has(path) && !dirty?.has(path)) versions.set(path, before);
      // As a stash that is popped leaves it.
      else if (theirs && dirty?.has(path))
        versions.set(path, (await mergeVersions(index, after, before, theirs)) ?? theirs);
    }
    return treeWith(index, mark.tree, versions);
  });
  return { tree, commit: own.size === 0 && putAway.size === 0 ? head : mark.commit };
}

/** The earlier turns, without those whose commits have come into HEAD and so been dealt with. */
export async function stillAway(project: Project, mark: Mark): Promise<MarkedTurn[] | undefined> {
  const head = mark.earlier && mark.commit && (await headCommit(project));
  const commits = head && head !== mark.commit ? await unlessGitFails(ownCommits(project, mark, head)) : undefined;
  return mark.earlier?.filter((turn) => !commits?.get(turn)?.length);
}

/** Changes with any commit, checkout or stash, and costs no process. */
function stampOfLogs({ gitFolder, objectFolder }: Project): string {
  return [join(gitFolder, "logs/HEAD"), join(objectFolder, "../logs/refs/stash")]
    .map((path) => statSync(path, { throwIfNoEntry: false }))
    .flatMap((stats) => [stats?.size, stats?.mtimeMs])
    .join();
}

export async function filesChanged(project: Project, from: string, to: string): Promise<string[]> {
  return ((await unlessGitFails(treeChanges(withStore(project), from, to))) ?? []).map(({ path }) => path);
}

async function changesBetween(project: Project, from: string | null, to: string): Promise<Changes | undefined> {
  const changes = from === null ? undefined : await unlessGitFails(treeChanges(withStore(project), from, to));
  const named = changes?.map((change) => [rawPathOf(change), change] as const);
  return named && new Map(named.filter(([path]) => !isInFolders(path, ownFolders(project))));
}

function isAmong(changes: Changes | undefined, { path, hash }: Written): boolean {
  return changes?.has(path) === true && changes.get(path)?.after?.hash === hash;
}
