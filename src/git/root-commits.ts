import { type GitPlace, git, lines, unlessGitFails } from "./git.ts";

/** The commits that HEAD's history begins with. Undefined in a shallow clone, which cannot tell. */
export async function rootCommits(place: GitPlace): Promise<string[] | undefined> {
  const [shallow, roots] = await Promise.all([
    git(place, ["rev-parse", "--is-shallow-repository"]),
    unlessGitFails(git(place, ["rev-list", "--max-parents=0", "HEAD", "--"])),
  ]);
  return shallow.trim() === "true" ? undefined : lines(roots ?? "");
}
