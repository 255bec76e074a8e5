import type { Base } from "../../machines/forge/records.ts";
import { fields, git, gitOrEmpty, headCommit, lines, revList, toText } from "./git.ts";
import { withStore } from "./private-index.ts";
import type { Checkout } from "./checkout.ts";
import { treeChanges } from "./tree-changes.ts";
import { readReflog, type RefMove } from "./reflog.ts";
import { readPosition } from "./trunk.ts";

interface Commit {
  hash: string;
  parents: string[];
  author: string;
  /** For a merge, those that differ from every parent. */
  paths: string[];
}

/**
 * The paths that differ from `base` only through other people's history. A path counts when all of this holds:
 *
 * - Its content in `now` is that of HEAD, so nothing uncommitted is in it.
 * - A foreign commit since the base changed it, and no other commit did, not even by resolving a conflict.
 *
 * A commit is foreign when another author wrote it and the reflog does not show it being made in this checkout, or when
 * it came from the upstream or the trunk. In doubt it is the task's: a squash, an unfinished merge or a side branch of the
 * user's own excuses nothing. Both trees must be kept.
 */
export async function broughtByMerges(project: Checkout, base: Base, now: string): Promise<string[]> {
  const head = await headCommit(project);
  if (!head || !base.commit || head === base.commit) return [];
  const { foreign, own } = await commitsSince(project, base.commit);
  if (foreign.length === 0) return [];

  const changed = await treeChanges(withStore(project), base.tree, now);
  const uncommitted = await treeChanges(withStore(project), head, now);
  const brought = new Set(foreign.flatMap(({ paths }) => paths));
  const touched = new Set([...own.flatMap(({ paths }) => paths), ...uncommitted.map(({ path }) => path)]);
  return changed.map(({ path }) => path).filter((path) => brought.has(path) && !touched.has(path));
}

/** The commits that HEAD has gained since `base`, each before its parents. */
export async function commitsSince(project: Checkout, base: string): Promise<{ foreign: Commit[]; own: Commit[] }> {
  const hashes = await revList(project, ["--topo-order", "--end-of-options", `${base}..HEAD`, "--"]);
  if (hashes.length === 0) return { foreign: [], own: [] };
  const commits = await describeCommits(project, hashes);
  const isForeign = await foreignTest(project, commits, base);
  return { foreign: commits.filter(isForeign), own: commits.filter((commit) => !isForeign(commit)) };
}

/** Every path that a commit made in this checkout has changed, as far back as the reflog goes. */
export async function pathsCommittedHere(project: Checkout): Promise<string[]> {
  const hashes = [...writtenIn(await readReflog(project, "HEAD"))];
  return (await describeCommits(project, hashes)).flatMap(({ paths }) => paths);
}

async function describeCommits(project: Checkout, hashes: string[]): Promise<Commit[]> {
  if (hashes.length === 0) return [];
  // No path starts with a slash, so one marks a commit's own line.
  const options = ["--stdin", "-z", "-r", "-c", "--root", "--always", "--name-only", "--format=/%H/%P/%ae"];
  const commits: Commit[] = [];
  const output = await git(project, ["diff-tree", ...options], { input: `${hashes.join("\n")}\n` });
  for (const field of fields(toText(output))) {
    if (field.startsWith("/")) {
      const [hash = "", parents = "", ...author] = field.slice(1).split("/");
      commits.push({ hash, parents: parents.split(" "), author: author.join("/").toLowerCase(), paths: [] });
    } else if (field) commits.at(-1)?.paths.push(field.replace(/^\n/, ""));
  }
  return commits;
}

async function foreignTest(project: Checkout, commits: Commit[], base: string): Promise<(commit: Commit) => boolean> {
  const { head, trunk } = readPosition(project);
  const [identity, moves, offTrunk, unpublished] = await Promise.all([
    gitOrEmpty(project, ["var", "GIT_AUTHOR_IDENT"]),
    readReflog(project, "HEAD"),
    listCommits(project, "HEAD", "--not", base, ...(trunk?.refs ?? [])),
    listCommits(project, "HEAD", "--not", base, "--remotes"),
  ]);
  const user = /<(.*)>/.exec(toText(identity))?.[1]?.toLowerCase();
  const writtenHere = writtenIn(moves);
  const inRange = new Set(commits.map(({ hash }) => hash));
  const isOnTrunk = (hash: string): boolean => inRange.has(hash) && !offTrunk.has(hash);
  const isOnSideBranch = head.branch !== null && head.branch !== trunk?.name;

  const arrived = new Set<string>();
  const add = async (tip: string, before: string, except?: Set<string>): Promise<void> => {
    for (const hash of await listCommits(project, tip, `^${before}`)) if (!except?.has(hash)) arrived.add(hash);
  };
  // A merge of the trunk into the task's branch shows in any clone. A pull or a rebase shows only in the reflog.
  for (const { hash, parents } of commits) {
    const [ours = "", theirs = ""] = parents;
    if (offTrunk.has(hash) && isOnTrunk(theirs)) await add(theirs, ours);
  }
  for (const [position, { arrival, isPull }] of moves.entries()) {
    const before = moves[position + 1]?.hash;
    if (!before || !arrival || !inRange.has(arrival)) continue;
    if (isOnSideBranch && isOnTrunk(arrival)) await add(arrival, before);
    else if (isPull || !unpublished.has(arrival)) await add(arrival, before, writtenHere);
  }
  return ({ hash, author }) => arrived.has(hash) || (author !== user && !writtenHere.has(hash));
}

function writtenIn(moves: RefMove[]): Set<string> {
  return new Set(moves.filter(({ kind }) => kind === "wrote" || kind === "copied").map(({ hash }) => hash));
}

async function listCommits(project: Checkout, ...revisions: string[]): Promise<Set<string>> {
  return new Set(lines(await git(project, ["rev-list", "--ignore-missing", ...revisions, "--"])));
}
