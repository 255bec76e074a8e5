import { execFileSync } from "node:child_process";
import { mkdirSync, readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { CRITERIA, planText, RIGHT, scriptedAgent, TASK } from "../support/forge.ts";
import { bareEnvironment, CLI, writeFiles } from "../support/project.ts";
import { type Job, time } from "./measure.ts";

export const GREETING = { "greet.sh": 'echo hello "$1"\n' };

export const range = (length: number) => Array.from({ length }, (_, index) => index);

export type Project = ReturnType<typeof projectIn>;

/** A committed repository whose roles are all filled by a shell script that agrees at once. */
export function projectIn(scratch: string, name: string, { files = {}, active = true, config = {} } = {}) {
  const [root, home] = [join(scratch, name), join(scratch, `${name}-home`)];
  mkdirSync(home);
  const agent = scriptedAgent(home);
  const settings = { assurance: "mechanical", agents: { default: agent.backend }, ...config };
  writeFiles(root, { ...GREETING, ...files, ".crucible/config.json": JSON.stringify(settings) });
  const env = bareEnvironment(home);
  const run = (program, ...args) => execFileSync(program, args, { cwd: root, env, stdio: "pipe", maxBuffer: 2 ** 28 });
  const crucible = (args: string[], more: Partial<Job> = {}): Job => ({
    argv: ["node", CLI, ...args],
    cwd: root,
    env,
    ...more,
  });
  const commit = () => {
    // Git rereads, every time, a file that is as new as the index.
    run("sleep", "1.1");
    run("git", "add", "-A");
    run("git", "-c", "gc.auto=0", "-c", "maintenance.auto=false", "commit", "-q", "--allow-empty", "-m", "work");
  };
  run("git", "init", "-q");
  if (active) time(crucible(["enable"]));
  commit();
  return {
    root,
    home,
    env,
    agent,
    run,
    crucible,
    commit,
    write: (more) => writeFiles(root, more),
    /** A forge with an agent in every role. Each starts from the first greeting. */
    forge: (more: Partial<Job> = {}) =>
      crucible(["forge", TASK, "--yes"], {
        prints: "14 agent calls",
        ...more,
        reset: () => {
          writeFiles(root, GREETING);
          rmSync(join(home, "agent/briefs"), { recursive: true });
          mkdirSync(join(home, "agent/briefs"));
          more.reset?.();
        },
      }),
    /** A forge with none. */
    prove(line = RIGHT, more: Partial<Job> = {}, criteria = CRITERIA) {
      writeFiles(home, { "plan.md": planText(criteria) });
      const flags = ["--agent", "builtin", "--plan", join(home, "plan.md"), "--exec", line];
      return crucible(["forge", TASK, ...flags], { reset: () => writeFiles(root, GREETING), ...more });
    },
  };
}

/** Source files, fifty to a folder, two folders down. */
export function sourceFiles(count: number) {
  const fanOut = Math.max(2, Math.ceil(Math.sqrt(count / 50)));
  return Object.fromEntries(
    range(count).map((index) => {
      const folders = [0, 1].map((level) => `part${Math.floor(index / 50 / fanOut ** level) % fanOut}`);
      return [`src/${folders.join("/")}/module-${index}.js`, `export const value = ${index};\n`];
    }),
  );
}

export function filesBelow(folder: string) {
  const entries = readdirSync(folder, { recursive: true, withFileTypes: true });
  return entries.filter((entry) => entry.isFile()).map((entry) => join(entry.parentPath, entry.name));
}
