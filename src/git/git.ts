import { spawn, spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { hasCode, UserError } from "../errors.ts";

/** Where git runs, with any variables that point it at another index or object folder. */
export interface GitPlace {
  root: string;
  env?: Record<string, string>;
}

interface GitOptions {
  /** Raw, like the output. */
  input?: string;
  /** Takes the output piece by piece, in place of the result. */
  onOutput?: (raw: string) => void;
}

/** Git ran and failed. */
export class GitError extends UserError {}

/** Set for a git hook or alias, these would point our commands at another repository or change their output. */
const INHERITED_LOCATION =
  /^GIT_(?:ALTERNATE_OBJECT_DIRECTORIES|COMMON_DIR|CONFIG|DIFF_OPTS|DIR|GRAFT_FILE|IMPLICIT_WORK_TREE|INDEX_FILE|INTERNAL_SUPER_PREFIX|OBJECT_DIRECTORY|PREFIX|QUARANTINE_PATH|REPLACE_REF_BASE|SHALLOW_FILE|WORK_TREE|\w+_PATHSPECS)$/;

/** Each overrides a setting that would hide an edit, write in `.git`, run a hook or fail on line endings. */
const SETTINGS = [
  "core.checkStat=default",
  "core.fsmonitor=",
  "core.hooksPath=/dev/null",
  "core.ignoreStat=false",
  "core.quotePath=false",
  "core.safecrlf=false",
  "core.splitIndex=false",
  "core.trustctime=true",
  "core.untrackedCache=false",
].flatMap((setting) => ["-c", setting]);

const FIXED_ENVIRONMENT = { GIT_OPTIONAL_LOCKS: "0", GIT_NO_REPLACE_OBJECTS: "1", LANGUAGE: "en" };

/**
 * Runs git and returns its output raw: one character for each byte, so that a name which is not UTF-8 can be handed
 * back unharmed. `toText` makes it readable.
 */
export function git(place: GitPlace, args: string[], { input, onOutput }: GitOptions = {}): Promise<string> {
  const env = environmentFor(place);
  return new Promise((resolve, reject) => {
    const stdin = input === undefined ? "ignore" : "pipe";
    const child = spawn("git", [...SETTINGS, ...args], { cwd: place.root, env, stdio: [stdin, "pipe", "pipe"] });
    let output = "";
    let messages = "";
    child.stdout?.setEncoding("latin1").on("data", onOutput ?? ((raw: string) => (output += raw)));
    child.stderr?.setEncoding("utf8").on("data", (text: string) => (messages += text));
    // Git may exit before it has read everything; its exit status says why.
    child.stdin?.on("error", () => {}).end(input, "latin1");
    child.on("error", (error) => reject(hasCode(error, "ENOENT") ? cannotStart(place.root) : error));
    child.on("close", (status) => {
      if (status === 0) resolve(output);
      else reject(new GitError(`git failed in ${place.root}: ${messages.trim().slice(-2000) || args.join(" ")}`));
    });
  });
}

/** Asks a short question and waits. Undefined where git fails. */
export function gitNow(place: GitPlace, args: string[]): string | undefined {
  const options = { cwd: place.root, env: environmentFor(place), encoding: "latin1", maxBuffer: Infinity } as const;
  const { status, stdout } = spawnSync("git", [...SETTINGS, ...args], options);
  return status === 0 ? stdout : undefined;
}

function environmentFor(place: GitPlace): NodeJS.ProcessEnv {
  const inherited = Object.entries(process.env).filter(([name]) => !INHERITED_LOCATION.test(name));
  return { ...Object.fromEntries(inherited), ...FIXED_ENVIRONMENT, ...place.env };
}

function cannotStart(folder: string): UserError {
  if (!existsSync(folder)) return new UserError(`The folder ${folder} does not exist.`);
  return new UserError("Crucible needs git 2.31 or later, and none is on the PATH. Install it from git-scm.com.");
}

/** For a question to which git's failure is the answer "no". */
export function unlessGitFails<T>(question: Promise<T>): Promise<T | undefined> {
  return question.catch((error: unknown) => (error instanceof GitError ? undefined : Promise.reject(error)));
}

/** For a listing that is as good as empty where git fails. */
export async function gitOrEmpty(place: GitPlace, args: string[], input?: string): Promise<string> {
  return (await unlessGitFails(git(place, args, { input }))) ?? "";
}

/** The object that `revision` names, if there is one. */
export function resolveRevision(place: GitPlace, revision: string): Promise<string | undefined> {
  return gitAnswer(place, ["rev-parse", "--verify", "--quiet", "--end-of-options", revision]);
}

/** An answer of one line. Undefined where git fails. */
export async function gitAnswer(place: GitPlace, args: string[]): Promise<string | undefined> {
  return (await unlessGitFails(git(place, args)))?.trim();
}

/** The newest commit that these share, if they are related. */
export function lastShared(place: GitPlace, ...commits: string[]): Promise<string | undefined> {
  return gitAnswer(place, ["merge-base", "--end-of-options", ...commits]);
}

/** Empty where git fails, as before the first commit. */
export async function revList(place: GitPlace, args: string[]): Promise<string[]> {
  return lines(await gitOrEmpty(place, ["rev-list", ...args]));
}

export async function isSwitchedOn(place: GitPlace, setting: string): Promise<boolean> {
  return (await gitAnswer(place, ["config", "--type=bool", setting])) === "true";
}

export async function headCommit(place: GitPlace): Promise<string | null> {
  return (await resolveRevision(place, "HEAD^{commit}")) ?? null;
}

export function toText(raw: string): string {
  return Buffer.from(raw, "latin1").toString();
}

export function toRaw(text: string): string {
  return Buffer.from(text).toString("latin1");
}

/** What `node:fs` takes for a raw path below `root`. */
export function fileAt(root: string, rawPath: string): Buffer {
  return Buffer.from(join(toRaw(root), rawPath), "latin1");
}

/** The fields of output asked for with `-z`. */
export function fields(output: string): string[] {
  return output.split("\0").slice(0, -1);
}

export function asFields(values: string[]): string {
  return values.map((value) => `${value}\0`).join("");
}

export function lines(output: string): string[] {
  return output.split("\n").slice(0, -1);
}

/** The flag that keeps `ls-files --others` out of a folder. A pathspec would not, once any of the folder is tracked. */
export function notEntering(folder: string): string {
  return `--exclude=/${literalPattern(folder)}/`;
}

/** A path as a pattern of an ignore file that matches it alone. */
export function literalPattern(path: string): string {
  return path.replace(/[\\*?[]/g, "\\$&");
}

/** Git's quoting for a path in a list that has no `-z` form. */
export function quoted(path: string): string {
  return `"${path.replace(/["\\]/g, "\\$&").replaceAll("\n", "\\n")}"`;
}
