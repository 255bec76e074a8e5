import { fingerprint } from "../workspace/fingerprint.ts";
import { fields, git, headCommit, lines, unlessGitFails } from "../workspace/git.ts";
import { rememberedLeftovers } from "../workspace/leftovers.ts";
import { onIndex, setEntries, withPrivateIndex, writeTree } from "../workspace/private-index.ts";
import { isInFolders, ownFolders, type Project } from "../workspace/project.ts";
import { treeChanges } from "../workspace/tree-changes.ts";
import { type Base, pinTree, removal, treeOfRef } from "../workspace/tree-store.ts";
import type { Mark } from "./sessions.ts";

/** The reflog's words for a move of HEAD that only brings what others, or earlier days, made. */
const BRINGS = /^(?:checkout|reset|clone|branch|Branch)\b|^(?:pull|merge)\b[^(]*: |^[^:]*\((?:start|finish|abort)\)/;
/** A rebase copies commits. A copy is the session's work only if the original was, and that has its own entry. */
const REPLAYS = /^[^:]*\(pick\)/;

export async function workingTree(project: Project, keep = false): Promise<string> {
  return fingerprint(project, { leftovers: await rememberedLeftovers(project), keep });
}

/** A mark on the tree as it is now, or on one that is kept already. */
export async function takeMark(project: Project, kept?: string): Promise<Mark> {
  const [tree, commit, moves] = await Promise.all([
    kept ?? workingTree(project, true),
    headCommit(project),
    unlessGitFails(git(project, ["rev-list", "--walk-reflogs", "--count", "HEAD", "--"])),
  ]);
  return { tree, commit, moves: Number(moves ?? 0), at: Math.floor(Date.now() / 1000) };
}

/** For a session that was at work before any mark could be taken: all that is uncommitted counts as its own. */
export async function markAtHead(project: Project): Promise<Mark> {
  const tree = (await headCommit(project))
    ? (await treeOfRef(project, "HEAD")).tree
    : await withPrivateIndex(project, { keep: true }, writeTree);
  return takeMark(project, tree);
}

/** The mark, moved by what pulls, merges and checkouts have brought. A file that the session committed stays its own. */
export async function baseOf(project: Project, mark: Mark): Promise<Base> {
  const unmoved = { tree: mark.tree, commit: mark.commit };
  const head = await headCommit(project);
  if (!head || !mark.commit || head === mark.commit) return unmoved;
  const [changes, own] = await Promise.all([
    unlessGitFails(treeChanges(project, mark.commit, head)),
    committedPaths(project, mark),
  ]);
  if (!changes || !own) return unmoved;
  const brought = changes
    .flatMap(({ before, after }) => after ?? (before ? removal(before) : []))
    .filter(({ path }) => !own.has(path) && !isInFolders(path, ownFolders(project)));
  const tree = await withPrivateIndex(project, { keep: true }, async (index) => {
    await onIndex(index, ["read-tree", mark.tree]);
    await setEntries(index, brought);
    const moved = await writeTree(index);
    await pinTree(index, moved);
    return moved;
  });
  return { tree, commit: own.size === 0 ? head : mark.commit };
}

/** Raw paths of what was committed since the mark, here or in another worktree. Undefined without a reflog to tell. */
async function committedPaths(project: Project, mark: Mark): Promise<Set<string> | undefined> {
  const reflog = async (refs: string): Promise<{ hash: string; at: number; action: string }[]> => {
    const log = ["log", "--walk-reflogs", "--no-show-signature", "--date=unix", "--format=%H %gd %gs", refs, "--"];
    return lines((await unlessGitFails(git(project, log))) ?? "").map((line) => {
      const [, hash = "", at, action = ""] = /^(\w+) \S*@\{(\d+)\} (.*)/s.exec(line) ?? [];
      return { hash, at: Number(at), action };
    });
  };
  const [ofHead, ofBranches] = await Promise.all([reflog("HEAD"), reflog("--branches")]);
  if (ofHead.length <= mark.moves) return undefined;
  const made = [
    ...ofHead
      .slice(0, ofHead.length - mark.moves)
      .filter(({ action }) => !BRINGS.test(action) && !REPLAYS.test(action)),
    ...ofBranches.filter(({ at, action }) => at > mark.at && action.startsWith("commit")),
  ];
  // With -c, a merge commit lists only the files in which a conflict was resolved.
  const list = ["diff-tree", "--stdin", "-z", "-r", "-c", "--root", "--no-commit-id", "--name-only"];
  return new Set(fields(await git(project, list, { input: made.map(({ hash }) => `${hash}\n`).join("") })));
}
