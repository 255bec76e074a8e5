import { fields, git, headCommit, lines, toText, unlessGitFails } from "./git.ts";
import { withStore } from "./private-index.ts";
import type { Project } from "./project.ts";
import { treeChanges } from "./tree-changes.ts";
import type { Base } from "./tree-store.ts";

const TRUNKS = ["refs/heads/main", "refs/heads/master", "refs/remotes/origin/HEAD"];
const WRITTEN_HERE = /^(?:commit|cherry-pick|revert|am)\b|^[^:]*\((?:pick|continue|edit|fixup|reword|squash)\)/;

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
 * it came with a merge of the trunk or of a branch that holds an earlier task's evidence. In doubt it is the task's: a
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
  const [identity, reflog, merged] = await Promise.all([
    unlessGitFails(git(project, ["var", "GIT_AUTHOR_IDENT"])),
    unlessGitFails(git(project, ["log", "--walk-reflogs", "--no-show-signature", "--format=%H %gs", "HEAD", "--"])),
    mergedWork(project, commits, range),
  ]);
  const user = /<(.*)>/.exec(toText(identity ?? ""))?.[1]?.toLowerCase();
  const moves = lines(reflog ?? "").map((line) => /^(\w+) (.*)/s.exec(line) ?? []);
  const writtenHere = new Set(moves.filter(([, , action = ""]) => WRITTEN_HERE.test(action)).map(([, hash]) => hash));
  return ({ hash, author }) => merged.has(hash) || (author !== user && !writtenHere.has(hash));
}

/** The commits that came with a merge of the trunk into the task's branch, or of an earlier task's branch. */
async function mergedWork(project: Project, commits: Commit[], range: string): Promise<Set<string>> {
  const merges = commits.filter(({ parents }) => parents.length === 2);
  if (merges.length === 0) return new Set();
  const list = async (...args: string[]): Promise<string[]> => lines(await git(project, ["rev-list", ...args, "--"]));
  const offTrunk = new Set(await list("--ignore-missing", range, "--not", ...TRUNKS));
  const inRange = new Set(commits.map(({ hash }) => hash));
  const isOnTrunk = (hash: string): boolean => inRange.has(hash) && !offTrunk.has(hash);

  const sides: string[][] = [];
  for (const { hash, parents } of merges) {
    const [ours = "", theirs = ""] = parents;
    const other = offTrunk.has(hash) && isOnTrunk(theirs) ? theirs : await earlierTask(project, ours, theirs);
    if (other) sides.push(await list(other, `^${other === ours ? theirs : ours}`));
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
