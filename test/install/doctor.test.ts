import { appendFileSync, chmodSync, cpSync, existsSync, rmSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { forgeProject } from "../support/forge.ts";
import { createProject, writeFiles } from "../support/project.ts";
import { contentsOf, withClaude } from "./support.ts";

describe("doctor", () => {
  const remove = (path) => rmSync(path, { recursive: true });

  async function setUpProject() {
    const project = await withClaude(forgeProject());
    await project.crucible(["setup"]);
    return project;
  }

  it("passes a project that is set up and has a run, and changes nothing in it", async () => {
    const project = await setUpProject();
    await project.forge();
    const before = contentsOf(project.root);
    const { stdout, exitCode } = await project.crucible(["doctor"]);
    expect(stdout).toContain("All 9 checks passed.");
    expect(exitCode).toBe(0);
    expect(contentsOf(project.root)).toEqual(before);
  });

  it.each([
    [
      "runtime",
      "an old Node comes first on PATH",
      "Node v18.20.0 is too old",
      ({ home }) => {
        writeFiles(home, {
          "bin/node": `#!/bin/sh\n[ "$1" = --version ] && exec echo v18.20.0\nexec '${process.execPath}' "$@"\n`,
        });
        chmodSync(join(home, "bin/node"), 0o755);
      },
    ],
    ["git", "the repository is gone", "not in a git working tree", ({ root }) => remove(join(root, ".git"))],
    ["config", "a key is misspelt", "test", (project) => project.configure({ test: "run" })],
    [
      "agents",
      "a seat's program is missing",
      "needs `agy`",
      (project) => project.configure({ agents: { "reviewer-b": "agy" } }),
    ],
    ["plugin", "it is disabled", "disabled", (project) => project.claude(["plugin", "disable", "crucible"])],
    [
      "plugin",
      "the CLI is newer",
      "this CLI is at 9.0.0",
      ({ plugin, outside }) => {
        const from = join(outside, "newer");
        cpSync(plugin, from, { recursive: true });
        writeFiles(from, { ".claude-plugin/plugin.json": '{"name": "crucible", "version": "9.0.0"}' });
        return { from };
      },
    ],
    ["hook", "its bundle is missing", "did not deny", ({ plugin }) => remove(join(plugin, "dist/hook.cjs"))],
    [
      "hook",
      "it blocks everything",
      "ordinary write",
      ({ plugin }) => writeFiles(plugin, { "hooks/run.sh": "exit 2" }),
    ],
    [
      "hook",
      "the settings turn hooks off",
      "runs no hooks",
      (project) => project.write({ ".claude/settings.local.json": '{"disableAllHooks": true}' }),
    ],
    ["rules", "the policy has changed since", "out of date", (project) => project.configure({ tests: "allow" })],
    [
      "activation",
      "the kill switch is set",
      "off in this project",
      (project) => project.write({ ".crucible/disabled": "" }),
    ],
    [
      "evidence",
      "a capture was altered",
      "MSC-1.txt",
      async (project) => {
        await project.forge();
        appendFileSync(join(project.root, `evidence/validation-artifacts/${project.runs()[0]}/MSC-1.txt`), "more");
      },
    ],
  ])("fails %s alone when %s", async (name, _when, detail, breakIt) => {
    const project = await setUpProject();
    const { from } = ((await Promise.resolve(breakIt(project))) ?? {}) as { from?: string };
    const { stdout, exitCode } = await project.crucible(["doctor", "--json"], { from });
    expect(JSON.parse(stdout).checks.filter(({ status }) => status === "failed")).toEqual([
      { name, status: "failed", detail: expect.stringContaining(detail), remedy: expect.stringMatching(/\w/) },
    ]);
    expect(exitCode).toBe(2);
  });
});

describe("fix", () => {
  it("brings back what was lost, keeps the verdict, and then has nothing to do", async () => {
    const project = forgeProject();
    await project.crucible(["setup"]);
    await project.forge();
    const whole = contentsOf(project.root);
    const lost = ["CLAUDE.md", "evidence/.gitattributes", "evidence/INDEX.md", "evidence/completion-gate/report.json"];
    rmSync(join(project.root, lost[0]));
    await project.crucible(["fix"]);
    for (const path of [".crucible/active", ...lost.slice(1)]) rmSync(join(project.root, path));
    expect(JSON.parse((await project.crucible(["fix", "--json"])).stdout).created).toEqual([
      ".crucible/active",
      ...lost.slice(1),
    ]);
    expect(contentsOf(project.root)).toEqual(whole);
    expect((await project.crucible(["fix"])).stdout).toContain("Nothing was missing.");
    expect((await project.crucible(["verify"])).exitCode).toBe(0);
  });

  it("never opts a project in, edits the user's CLAUDE.md or lifts the kill switch", async () => {
    const project = createProject({ "CLAUDE.md": "mine\n", ".crucible/disabled": "" });
    const before = contentsOf(project.root);
    expect((await project.crucible(["fix"])).exitCode).toBe(0);
    expect(contentsOf(project.root)).toMatchObject(before);
    expect(existsSync(join(project.root, ".crucible/active"))).toBe(false);
  });
});
