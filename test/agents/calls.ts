import { mkdtempSync, rmSync, symlinkSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { build } from "esbuild";
import { execa } from "execa";
import { afterAll, beforeAll } from "vitest";
import { bareEnvironment, REPOSITORY, writeFiles } from "../support/project.ts";

export const PASS = { verdict: "PASS", summary: "It holds.", citations: ["a.txt:1"], blockers: [] };
export const DONE = { status: "done", summary: "Edited." };
export const EDITOR = { role: "executor", access: "edit" };

/** A script that plays `replies` in order. */
export const inTurn =
  (...replies) =>
  ({ turn }) =>
    replies[Math.min(turn, replies.length - 1)];

/** An environment in which `agy` is the stand-in script, playing `scenario`. */
export function agyEnvironment(home, scenario) {
  writeFiles(home, { "agy/scenario.json": JSON.stringify(scenario) });
  const folder = join(home, "agy");
  symlinkSync(join(REPOSITORY, "test/agents/agy-stand-in.mjs"), join(folder, "agy"));
  const bare = bareEnvironment(home);
  return { ...bare, PATH: `${folder}:${bare.PATH}`, TMPDIR: folder, SCENARIO: join(folder, "scenario.json") };
}

/** Gives a function that calls an agent, by default as a reviewer, with exactly the environment `env`. */
export function useCaller() {
  let folder: string;
  beforeAll(async () => {
    folder = mkdtempSync(join(tmpdir(), "crucible-test-"));
    symlinkSync(join(REPOSITORY, "plugin"), join(folder, "plugin"));
    await build({
      entryPoints: [join(REPOSITORY, "test/agents/caller.ts")],
      outfile: join(folder, "caller.mjs"),
      bundle: true,
      format: "esm",
      platform: "node",
      banner: { js: 'import{createRequire as c_}from"node:module";const require=c_(import.meta.url);' },
    });
  });
  afterAll(() => rmSync(folder, { recursive: true, force: true }));

  return (cwd, env, request) => {
    const defaults = {
      role: "reviewer-a",
      access: "read",
      prompt: "Judge fairly.",
      brief: "The work.",
      timeoutSeconds: 100,
    };
    const child = execa(process.execPath, [join(folder, "caller.mjs")], {
      cwd: folder,
      env,
      extendEnv: false,
      input: JSON.stringify({ ...defaults, cwd, ...request }),
    });
    return Object.assign(
      child.then(({ stdout }) => JSON.parse(stdout)),
      { abort: () => child.kill("SIGUSR2") },
    );
  };
}
