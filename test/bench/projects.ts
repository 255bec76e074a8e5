import { execFileSync } from "node:child_process";
import { mkdirSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { type Line, nextLine } from "../../src/evidence/journal.ts";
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

/** Source files, `perFolder` to a folder, `depth` folders down. */
export function sourceFiles(count: number, { perFolder = 50, depth = 2 } = {}) {
  const fanOut = Math.max(2, Math.ceil((count / perFolder) ** (1 / depth)));
  return Object.fromEntries(
    range(count).map((index) => {
      const folders = range(depth).map((level) => `part${Math.floor(index / perFolder / fanOut ** level) % fanOut}`);
      return [`src/${folders.join("/")}/module-${index}.js`, `export const value = ${index};\n`];
    }),
  );
}

export const runIds = ({ root }: Project) =>
  readdirSync(join(root, "evidence/runs"))
    .filter((name) => /Z(?:-prove)?$/.test(name))
    .sort();

export function filesBelow(folder: string) {
  const entries = readdirSync(folder, { recursive: true, withFileTypes: true });
  return entries.filter((entry) => entry.isFile()).map((entry) => join(entry.parentPath, entry.name));
}

/** Copies the project's only run to earlier ids, each with a journal whose chain holds. */
export function addEarlierRuns(project: Project, count: number) {
  const [id] = runIds(project);
  const originals = filesBelow(join(project.root, "evidence"))
    .filter((path) => path.includes(id))
    .map((path) => [path, readFileSync(path, "utf8")]);
  for (const index of range(count)) {
    const earlier = new Date(Date.UTC(2020, 0, 1, index)).toISOString().replace(/[-:]/g, "");
    const copies = originals.map(([path, text]) => [
      path.replace(id, earlier),
      path.endsWith("journal.jsonl") ? rechained(text.replaceAll(id, earlier), earlier) : text,
    ]);
    writeFiles("/", Object.fromEntries(copies));
  }
}

function rechained(journal: string, id: string) {
  const lines: Line[] = [];
  const rows = journal
    .trimEnd()
    .split("\n")
    .map((row) => {
      const { v: _v, seq: _seq, prev: _prev, hash: _hash, at, ...entry } = JSON.parse(row);
      const next = nextLine(id, lines, entry, at);
      lines.push(JSON.parse(next));
      return next;
    });
  return `${rows.join("\n")}\n`;
}
