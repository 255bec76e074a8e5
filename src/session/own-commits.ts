// Which commits a session made, as against those that it only fetched or checked out.
import type { Mark } from "../../machines/checkout/records.ts";
import { fields, git, lines } from "../git/git.ts";
import { readReflog } from "../git/reflog.ts";
import type { Project } from "../project/project.ts";

export type MarkedTurn = NonNullable<Mark["earlier"]>[number];

/** A file as a commit left it. The path is raw, and a deleted file has no hash. */
export interface Written {
  path: string;
  hash?: string;
}

/** The commits of the mark itself and of each earlier turn that HEAD has gained. Undefined without a reflog to tell. */
export async function ownCommits(
  project: Project,
  mark: Mark,
  head: string,
): Promise<Map<MarkedTurn, string[]> | undefined> {
  const [ofHead, ofBranches, ofRemotes] = await Promise.all([
    readReflog(project, "HEAD"),
    readReflog(project, "--branches"),
    readReflog(project, "--remotes"),
  ]);
  if (ofHead.length === 0 || ofHead.length < mark.moves) return undefined;
  const moves = ofHead.slice(0, ofHead.length - mark.moves);
  if (moves.length === 0 && head !== mark.commit) return undefined;
  const logged = [...moves, ...ofBranches.filter(({ at }) => at > mark.at)]
    .filter(({ kind }) => kind === "wrote")
    .map(({ hash }) => hash);

  // A reflog goes with its branch or worktree. What was written while the session was at work, and never fetched, is its own too.
  const fetched = [
    ...moves.flatMap(({ isPull, arrival }) => (isPull && arrival) || []),
    ...ofRemotes.filter(({ kind }) => kind !== "pushed").map(({ hash }) => hash),
  ];
  const input = `${[head, mark.commit, ...fetched].join("\n^")}\n`;
  const log = ["log", "--no-show-signature", "--no-merges", "--format=%H %at", "--ignore-missing", "--stdin"];
  const gained = lines(await git(project, log, { input })).map((line) => line.split(" "));
  const during = ({ at, until = Infinity, seen = [] }: MarkedTurn): string[] =>
    gained.flatMap(([hash = "", time]) =>
      at <= Number(time) && Number(time) <= until && !seen.includes(hash) ? [hash] : [],
    );
  return new Map([
    [mark, [...new Set([...logged, ...during(mark)])]],
    ...(mark.earlier ?? []).map((turn): [MarkedTurn, string[]] => [turn, during(turn)]),
  ]);
}

/** What the stashes made since this time, in seconds, hold, untracked files included. */
export async function stashedSince(project: Project, since: number): Promise<Written[]> {
  const stashes = (await readReflog(project, "refs/stash")).filter(({ at }) => at >= since);
  return writtenBy(
    project,
    stashes.flatMap(({ hash, parents }) => [`${hash} ${parents[0]}`, ...parents.slice(2)]),
  );
}

/** What these commits changed. Of a merge, only the files that are as neither parent had them. */
export async function writtenBy(project: Project, commits: string[]): Promise<Written[]> {
  if (commits.length === 0) return [];
  const list = ["diff-tree", "--stdin", "-z", "-r", "-c", "--root", "--no-commit-id", "--no-renames", "--raw"];
  const output = fields(await git(project, list, { input: `${commits.join("\n")}\n` }));
  return output.flatMap((path, position) => {
    if (position % 2 === 0) return [];
    const hash = output[position - 1]?.split(" ").at(-2) ?? "";
    return { path, hash: /^0+$/.test(hash) ? undefined : hash };
  });
}
