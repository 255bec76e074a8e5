// Which commits a session made, as against those that it only fetched or checked out.
import { fields, git, lines, unlessGitFails } from "../git/git.ts";
import type { Project } from "../project/project.ts";
import type { Mark, Stretch } from "./sessions.ts";

/** The reflog's words for a move of HEAD that only brings what was made elsewhere, or earlier. */
const BRINGS = /^(?:checkout|reset|clone|branch|Branch)\b|^(?:pull|merge)\b[^(]*: |^[^:]*\((?:start|finish|abort)\)/;
/** A rebase copies commits. A copy is the session's work only if the original was, and that has its own entry. */
const REPLAYS = /^[^:]*\(pick\)/;
const FETCHES = /^(?:pull|fetch)\b(?! \. )/;

interface Move {
  hash: string;
  parents: string[];
  at: number;
  action: string;
}

/** A file as a commit left it. The path is raw, and a deleted file has no hash. */
export interface Version {
  path: string;
  hash?: string;
}

/** The commits of the mark itself and of each earlier stretch that HEAD has gained. Undefined without a reflog to tell. */
export async function ownCommits(
  project: Project,
  mark: Mark,
  head: string,
): Promise<Map<Stretch, string[]> | undefined> {
  const [ofHead, ofBranches, ofRemotes] = await Promise.all([
    reflog(project, "HEAD"),
    reflog(project, "--branches"),
    reflog(project, "--remotes"),
  ]);
  if (ofHead.length === 0 || ofHead.length < mark.moves) return undefined;
  const moves = ofHead.slice(0, ofHead.length - mark.moves);
  if (moves.length === 0 && head !== mark.commit) return undefined;
  const logged = [
    ...moves.filter(({ action }) => !BRINGS.test(action) && !REPLAYS.test(action)),
    ...ofBranches.filter(({ at, action }) => at > mark.at && action.startsWith("commit")),
  ].map(({ hash }) => hash);

  // A reflog goes with its branch or worktree. What was written while the session was at work, and never fetched, is its own too.
  const fetched = [
    ...moves.filter(({ action }) => FETCHES.test(action) && !REPLAYS.test(action) && !action.includes("(finish)")),
    ...ofRemotes.filter(({ action }) => action !== "update by push"),
  ].map(({ hash, parents, action }) => (action.includes(": Merge made") ? parents.at(-1) : hash));
  const input = `${[head, mark.commit, ...fetched].join("\n^")}\n`;
  const log = ["log", "--no-show-signature", "--no-merges", "--format=%H %at", "--ignore-missing", "--stdin"];
  const gained = lines(await git(project, log, { input })).map((line) => line.split(" "));
  const during = ({ at, until = Infinity, seen = [] }: Stretch): string[] =>
    gained.flatMap(([hash = "", time]) =>
      at <= Number(time) && Number(time) <= until && !seen.includes(hash) ? [hash] : [],
    );
  return new Map([
    [mark, [...new Set([...logged, ...during(mark)])]],
    ...(mark.earlier ?? []).map((stretch): [Stretch, string[]] => [stretch, during(stretch)]),
  ]);
}

/** What the stashes made since the mark hold, untracked files included. */
export async function stashedSince(project: Project, mark: Mark): Promise<Version[]> {
  const stashes = (await reflog(project, "refs/stash")).filter(({ at }) => at >= mark.at);
  return versionsIn(
    project,
    stashes.flatMap(({ hash, parents }) => [`${hash} ${parents[0]}`, ...parents.slice(2)]),
  );
}

/** What these commits changed. Of a merge, only the files that are as neither parent had them. */
export async function versionsIn(project: Project, commits: string[]): Promise<Version[]> {
  if (commits.length === 0) return [];
  const list = ["diff-tree", "--stdin", "-z", "-r", "-c", "--root", "--no-commit-id", "--no-renames", "--raw"];
  const output = fields(await git(project, list, { input: `${commits.join("\n")}\n` }));
  return output.flatMap((path, position) => {
    if (position % 2 === 0) return [];
    const hash = output[position - 1]?.split(" ").at(-2) ?? "";
    return { path, hash: /^0+$/.test(hash) ? undefined : hash };
  });
}

async function reflog(project: Project, refs: string): Promise<Move[]> {
  const log = ["log", "--walk-reflogs", "--no-show-signature", "--date=unix", "--format=%H %P|%gd %gs", refs, "--"];
  return lines((await unlessGitFails(git(project, log))) ?? "").map((line) => {
    const [, hash = "", parents = "", at, action = ""] = /^(\w+) ([\w ]*)\|\S*@\{(\d+)\} (.*)/s.exec(line) ?? [];
    return { hash, parents: parents.split(" "), at: Number(at), action };
  });
}
