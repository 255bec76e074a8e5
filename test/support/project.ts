import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { execa } from "execa";
import { onTestFinished } from "vitest";

export const REPOSITORY = fileURLToPath(new URL("../..", import.meta.url));
export const CLI = join(REPOSITORY, "bin/run.js");

/** A new folder that is removed when the test ends. */
export function scratchFolder() {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), "crucible-test-")));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true, maxRetries: 3 }));
  return folder;
}

export function writeFiles(root, files) {
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    writeFileSync(join(root, path), content as string);
  }
}

/** All that a child process sees of the environment: nothing of this machine's but where its programs are. */
export function bareEnvironment(home) {
  return {
    PATH: [dirname(process.execPath), "/usr/local/bin", "/usr/bin", "/bin"].join(":"),
    HOME: home,
    LANG: "C.UTF-8",
    GIT_CONFIG_NOSYSTEM: "1",
    GIT_AUTHOR_NAME: "test",
    GIT_AUTHOR_EMAIL: "test@example.invalid",
    GIT_COMMITTER_NAME: "test",
    GIT_COMMITTER_EMAIL: "test@example.invalid",
  };
}

/** A real git repository holding `files`, with a scratch HOME and a folder `outside` for whatever is not the project. */
export function createProject(files = {}, { commit = true, folder = "project" } = {}) {
  const outside = scratchFolder();
  const root = join(outside, folder);
  const home = join(outside, "home");
  mkdirSync(root, { recursive: true });
  mkdirSync(home);
  const env = bareEnvironment(home);
  const git = (...args) => execFileSync("git", args, { cwd: root, env, encoding: "utf8", stdio: "pipe" }).trim();
  const project = {
    root,
    home,
    outside,
    env,
    git,
    write: (more) => writeFiles(root, more),
    read: (path) => readFileSync(join(root, path), "utf8"),
    commit: (message = "work") => {
      git("add", "-A");
      git("commit", "-q", "--allow-empty", "-m", message);
    },
    /** Runs the built CLI. Never rejects: look at `exitCode`, `stdout`, `stderr` or `all`. */
    crucible: (args: string[], options: Record<string, unknown> & { env?: object } = {}) =>
      execa(process.execPath, [CLI, ...args], {
        cwd: root,
        reject: false,
        all: true,
        stdin: "ignore",
        ...options,
        extendEnv: false,
        env: { ...env, ...options.env },
      }),
  };
  git("init", "-q", "-b", "main");
  project.write(files);
  if (commit) project.commit("start");
  return project;
}
