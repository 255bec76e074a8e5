import { appendFileSync, chmodSync, cpSync, rmSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { forgeProject } from "../support/forge.ts";
import { writeFiles } from "../support/project.ts";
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
    expect(stdout).toContain("All 13 checks passed.");
    expect(exitCode).toBe(0);
    expect(contentsOf(project.root)).toEqual(before);
  });

  it("does not miss the proof of a run that is on another branch", async () => {
    const project = forgeProject();
    project.git("checkout", "-qb", "feature");
    await project.forge();
    project.commit();
    project.git("checkout", "-q", "main");
    expect((await project.crucible(["doctor"])).stdout).toMatch(/^ok +evidence .*runs: 1/m);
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
    ["checks", "one has no command", "checks.tests", (project) => project.configure({ checks: { tests: null } })],
    [
      "agents",
      "a seat's program is missing",
      "needs `agy`",
      (project) => project.configure({ agents: { "reviewer-b": "agy" } }),
    ],
    [
      "config",
      "it names a command that the user has not accepted",
      "prepare: make",
      (project) => project.configure({ prepare: "make" }),
    ],
    [
      "version",
      "the host is too old",
      "Claude Code is at 2.1.99",
      ({ home }) => {
        remove(join(home, "bin/claude"));
        writeFiles(home, { "bin/claude": "#!/bin/sh\necho 2.1.99\n" });
        chmodSync(join(home, "bin/claude"), 0o755);
      },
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
      "other tools",
      "git ignores the proofs",
      "evidence",
      (project) => {
        project.configure({ commitProofs: true });
        project.write({ ".gitignore": "evidence/\n" });
      },
    ],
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
