import { fields, type GitPlace, git, toText, unlessGitFails } from "./git.ts";

/** The raw path that a file has in `commit`, if the history since `since` renamed it. `since` need not exist any more. */
export async function renamedTo(
  place: GitPlace,
  rawPath: string,
  since: string,
  commit: string,
): Promise<string | undefined> {
  const search = [
    "log",
    "-1",
    "--format=%H",
    "--no-renames",
    "--diff-filter=D",
    "--ignore-missing",
    commit,
    `^${since}`,
  ];
  const removal = (await unlessGitFails(git(place, [...search, "--", `:(literal)${toText(rawPath)}`])))?.trim();
  if (!removal) return undefined;
  const listing = [
    "diff-tree",
    "-r",
    "-z",
    "--no-commit-id",
    "--name-status",
    "--find-renames",
    "--diff-filter=R",
    removal,
  ];
  const renames = fields(await git(place, listing));
  const position = renames.findIndex((field, at) => at % 3 === 1 && field === rawPath);
  const renamed = position === -1 ? undefined : renames[position + 1];
  return renamed && ((await renamedTo(place, renamed, removal, commit)) ?? renamed);
}
