import { fields, git, headCommit, lines, toText, unlessGitFails } from "./git.ts";
import { withStore } from "./private-index.ts";
import type { Project } from "../project/project.ts";
import { treeChanges } from "./tree-changes.ts";
import type { Base } from "./tree-store.ts";

const TRUNKS = ["refs/heads/main", "refs/heads/master", "refs/remotes/origin/HEAD"];
const WRITTEN_HERE = /^(?:commit|cherry-pick|revert|am)\b|^[^:]*\((?:pick|continue|edit|fixup|reword|squash)\)/;
const MOVES_ONTO = /^(?:pull|merge)\b.*: Fast-forward|^(?:pull|rebase)\b.* \(start\): /;
const MERGES_IN = /^(?:pull|merge)\b.*: Merge made by|^commit \(merge\)/;

/** A line of HEAD's reflog. */
interface Move {
  hash: string;
  action: string;
}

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
 * it came from the upstream, the trunk or a branch that holds an earlier task's evidence. In doubt it is the task's: a
 * squash, an unfinished merge or a side branch of the user's own excuses nothing.
 */
export async function broughtByMerges(project: Project, base: Base, now: string): Promise<string[]> {
  const head = await headCommit(project);
  if (!head || !base.commit || head === base.commit) return [];
  const commits = await commitsSince(project, base.commit, head);
  if (commits.length === 0) return [];

  const [changed, uncommitted, isForeign] = await Promise.all([
    treeChanges(withStore(project), base.tree, now),
    treeChanges(withStore(project), head, now),
    foreignTest(project, commits, `${base.commit}..${head}`),
  ]);
  const brought = new Set(commits.filter(isForeign).flatMap(({ paths }) => paths));
  const own = new Set([
    ...commits.filter((commit) => !isForeign(commit)).flatMap(({ paths }) => paths),
    ...uncommitted.map(({ path }) => path),
  ]);
  return changed.map(({ path }) => path).filter((path) => brought.has(path) && !own.has(path));
}

async function commitsSince(project: Project, base: string, head: string): Promise<Commit[]> {
  const hashes = await unlessGitFails(git(project, ["rev-list", "--end-of-options", `${base}..${head}`, "--"]));
  return describeCommits(project, hashes ?? "");
}

/** Every path that a commit made in this checkout has changed, as far back as the reflog goes. */
export async function pathsCommittedHere(project: Project): Promise<string[]> {
  const hashes = [...writtenIn(await movesOfHead(project))].map((hash) => `${hash}\n`).join("");
  return (await describeCommits(project, hashes)).flatMap(({ paths }) => paths);
}

/** `hashes` has one on each line. */
async function describeCommits(project: Project, hashes: string): Promise<Commit[]> {
  if (!hashes) return [];
  // No path starts with a slash, so one marks a commit's own line.
  const options = ["--stdin", "-z", "-r", "-c", "--root", "--always", "--name-only", "--format=/%H/%P/%ae"];
  const commits: Commit[] = [];
  for (const field of fields(toText(await git(project, ["diff-tree", ...options], { input: hashes })))) {
    if (field.startsWith("/")) {
      const [hash = "", parents = "", ...author] = field.slice(1).split("/");
      commits.push({ hash, parents: parents.split(" "), author: author.join("/").toLowerCase(), paths: [] });
    } else if (field) commits.at(-1)?.paths.push(field.replace(/^\n/, ""));
  }
  return commits;
}

async function foreignTest(project: Project, commits: Commit[], range: string): Promise<(commit: Commit) => boolean> {
  const [identity, moves, merged] = await Promise.all([
    unlessGitFails(git(project, ["var", "GIT_AUTHOR_IDENT"])),
    movesOfHead(project),
    mergedWork(project, commits, range),
  ]);
  const user = /<(.*)>/.exec(toText(identity ?? ""))?.[1]?.toLowerCase();
  const writtenHere = writtenIn(moves);
  const pulled = await pulledWork(project, commits, range, moves);
  return ({ hash, author }) => merged.has(hash) || pulled.has(hash) || (author !== user && !writtenHere.has(hash));
}

/** Newest first. */
async function movesOfHead(project: Project): Promise<Move[]> {
  const log = ["log", "--walk-reflogs", "--no-show-signature", "--format=%H %gs", "HEAD", "--"];
  return lines((await unlessGitFails(git(project, log))) ?? "").map((line) => {
    const [, hash = "", action = ""] = /^(\w+) (.*)/s.exec(line) ?? [];
    return { hash, action };
  });
}

function writtenIn(moves: Move[]): Set<string> {
  return new Set(moves.filter(({ action }) => WRITTEN_HERE.test(action)).map(({ hash }) => hash));
}

async function listCommits(project: Project, ...revisions: string[]): Promise<string[]> {
  return lines(await git(project, ["rev-list", "--ignore-missing", ...revisions, "--"]));
}

/**
 * The commits that a pull, merge or rebase brought from the trunk to another branch, or from a remote if they were not
 * made here. One that also brought the newest evidence may be the task's own work coming back, and excuses nothing.
 */
async function pulledWork(project: Project, commits: Commit[], range: string, moves: Move[]): Promise<Set<string>> {
  const byHash = new Map(commits.map((commit) => [commit.hash, commit]));
  const arrivals = moves.flatMap(({ hash, action }, position) => {
    const before = moves[position + 1]?.hash;
    const tip = MOVES_ONTO.test(action) ? hash : MERGES_IN.test(action) && byHash.get(hash)?.parents[1];
    return before && tip && byHash.has(tip) ? [{ tip, before, isPull: action.startsWith("pull") }] : [];
  });
  if (arrivals.length === 0) return new Set();
  const [branch, offTrunk, unpublished] = await Promise.all([
    unlessGitFails(git(project, ["symbolic-ref", "--quiet", "HEAD"])),
    listCommits(project, range, "--not", ...TRUNKS),
    listCommits(project, range, "--not", "--remotes"),
  ]);
  const isOnSideBranch = branch !== undefined && !TRUNKS.includes(branch.trim());
  const writtenHere = writtenIn(moves);
  const newestJournal = commits
    .flatMap(({ paths }) => paths)
    .filter((path) => path.startsWith(`${project.config.evidenceDir}/runs/`) && path.endsWith("Z/journal.jsonl"))
    .sort()
    .at(-1);

  const pulled: string[][] = [];
  for (const { tip, before, isPull } of arrivals) {
    const came = await listCommits(project, tip, `^${before}`);
    if (newestJournal && came.some((hash) => byHash.get(hash)?.paths.includes(newestJournal))) continue;
    if (isOnSideBranch && !offTrunk.includes(tip)) pulled.push(came);
    else if (isPull || !unpublished.includes(tip)) pulled.push(came.filter((hash) => !writtenHere.has(hash)));
  }
  return new Set(pulled.flat());
}

/** The commits that came with a merge of the trunk into the task's branch, or of an earlier task's branch. */
async function mergedWork(project: Project, commits: Commit[], range: string): Promise<Set<string>> {
  const merges = commits.filter(({ parents }) => parents.length === 2);
  if (merges.length === 0) return new Set();
  const offTrunk = new Set(await listCommits(project, range, "--not", ...TRUNKS));
  const inRange = new Set(commits.map(({ hash }) => hash));
  const isOnTrunk = (hash: string): boolean => inRange.has(hash) && !offTrunk.has(hash);

  const sides: string[][] = [];
  for (const { hash, parents } of merges) {
    const [ours = "", theirs = ""] = parents;
    const other = offTrunk.has(hash) && isOnTrunk(theirs) ? theirs : await earlierTask(project, ours, theirs);
    if (other) sides.push(await listCommits(project, other, `^${other === ours ? theirs : ours}`));
  }
  return new Set(sides.flat());
}

/** If each side has runs that the other lacks, the side without the newest run. Run ids sort by time. */
async function earlierTask(project: Project, ours: string, theirs: string): Promise<string | undefined> {
  const runs = `${project.config.evidenceDir}/runs`;
  const changes = (await unlessGitFails(treeChanges(project, `${ours}:${runs}`, `${theirs}:${runs}`))) ?? [];
  const journals = changes.filter(({ path, status }) => path.endsWith("/journal.jsonl") && status !== "modified");
  if (new Set(journals.map(({ status }) => status)).size < 2) return undefined;
  return journals.at(-1)?.status === "added" ? ours : theirs;
}
