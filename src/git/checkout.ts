// A checkout of a repository, and which of its paths are Crucible's own.
import { chmodSync, mkdirSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Config } from "../../machines/schemas/config.ts";
import { UserError } from "../errors.ts";
import { fields, GitError, git, lines, toRaw, toText, unlessGitFails } from "./git.ts";

export const CONFIG_PATH = ".crucible/config.json";
export const RULES_PATH = ".crucible/rules";

export interface Repository {
  /** Git's top level. */
  root: string;
  /** A linked worktree has its own, with its own index. */
  gitFolder: string;
  objectFolder: string;
}

export interface Checkout extends Repository {
  config: Config;
  /** Absolute. Private to this checkout and git-ignored. */
  stateRoot: string;
  /** Only under `crucible ci`. */
  target?: Target;
}

/** The branch that a pull request would be merged into. It stands for the trunk, and sets the bar. */
export interface Target {
  name: string;
  /** Its tip. */
  commit: string;
  /** Whether the job holds a model's key. */
  hasKey?: boolean;
  /** The variables that its checks name. A pull request can ask for no other credential. */
  needs?: string[];
}

export class NotARepositoryError extends UserError {}

export async function findRepository(cwd: string): Promise<Repository> {
  const question = ["rev-parse", "--path-format=absolute", "--show-toplevel", "--git-dir", "--git-path", "objects"];
  const answer = await git({ root: cwd }, question).catch((error: unknown) => {
    if (!(error instanceof GitError && /not a git repository|must be run in a work tree/.test(error.message)))
      throw error;
    throw new NotARepositoryError(
      `${cwd} is not in a git working tree, and Crucible binds every verdict to a git tree. Run \`git init\` first.`,
    );
  });
  const [root, gitFolder, objectFolder, ...surplus] = lines(toText(answer));
  if (root && gitFolder && objectFolder && surplus.length === 0) return { root, gitFolder, objectFolder };
  throw new UserError(`Crucible needs git 2.31 or later, and a project path with no line break in it: ${cwd}`);
}

export async function isIgnored(root: string, path: string): Promise<boolean> {
  return (await unlessGitFails(git({ root }, ["check-ignore", "--quiet", "--", path]))) !== undefined;
}

/** Raw paths. A folder that is ignored as a whole is one path, ending in a slash. */
export async function ignoredPaths(root: string, flags: string[] = []): Promise<string[]> {
  return fields(
    await git({ root }, ["ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory", ...flags]),
  );
}

/** The folder holds copies of files that only their owner may read, so it is the owner's alone. */
export function ensureStateFolder({ stateRoot }: Pick<Checkout, "stateRoot">): string {
  const rules = join(stateRoot, ".gitignore");
  if (!statSync(rules, { throwIfNoEntry: false })?.size) {
    mkdirSync(stateRoot, { recursive: true });
    writeFileSync(rules, "*\n");
  }
  const { mode, uid } = statSync(stateRoot);
  if (mode & 0o077 && uid === process.getuid?.()) chmodSync(stateRoot, 0o700);
  return stateRoot;
}

/** The folders whose content is Crucible's record of the work, not the work. Raw. */
export function ownFolders(project: Checkout): string[] {
  return [toRaw(project.config.evidenceDir), ".crucible"];
}

/** The config and the project's rules decide verdicts, so they count as code although they lie in `.crucible`. */
export function isInFolders(path: string, folders: string[]): boolean {
  const isIn = (folder: string): boolean => path === folder || path.startsWith(`${folder}/`);
  return path !== CONFIG_PATH && (isIn(RULES_PATH) ? folders.includes(RULES_PATH) : folders.some(isIn));
}
