import { UserError } from "../errors.ts";
import { git, type GitPlace, lastShared, resolveRevision, revList } from "./git.ts";

const DEEPEN =
  "This is a shallow clone. Deepen it with `git fetch --unshallow origin '+refs/heads/*:refs/remotes/origin/*'`, " +
  "or in GitHub Actions with `fetch-depth: 0`.";

export async function commitOf(project: GitPlace, ref: string): Promise<string> {
  // In two steps, because a suffix would become part of the search in a ref such as `:/fix`.
  const named = await resolveRevision(project, ref);
  const commit = named && !named.startsWith("^") && (await resolveRevision(project, `${named}^{commit}`));
  if (commit) return commit;
  const advice = (await isShallow(project)) ? DEEPEN : "Give a branch, tag or commit, such as main or HEAD~1.";
  throw new UserError(`"${ref}" names no commit here. ${advice}`);
}

/** The newest commit that HEAD and `tip` share, if they are related. `ref` is what the user called `tip`. */
export async function mergeBase(project: GitPlace, ref: string, tip: string): Promise<string | undefined> {
  const shared = await lastShared(project, tip, "HEAD");
  if (!shared) await requireHistory(project, ref);
  return shared;
}

/** For where HEAD and `ref` seem to share no commit, which in a shallow clone says nothing. */
export async function requireHistory(project: GitPlace, ref: string): Promise<void> {
  if (await isShallow(project)) throw new UserError(`The commit where this work left ${ref} is not here. ${DEEPEN}`);
}

async function isShallow(project: GitPlace): Promise<boolean> {
  return (await git(project, ["rev-parse", "--is-shallow-repository"])).trim() === "true";
}

/** The commits that HEAD's history begins with. Undefined in a shallow clone, which cannot tell. */
export async function rootCommits(place: GitPlace): Promise<string[] | undefined> {
  const [shallow, roots] = await Promise.all([isShallow(place), revList(place, ["--max-parents=0", "HEAD", "--"])]);
  return shallow ? undefined : roots;
}
