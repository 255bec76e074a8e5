import { chmodSync, symlinkSync } from "node:fs";
import { describe, expect, it } from "vitest";
import { engineProject, faultsOf, GREETS, planning, writing } from "../support/engine.ts";
import { CRITERIA } from "../support/forge.ts";

const TEST = "it('passes', () => {});\n";
const rightAnd = (files) => writing({ "greet.sh": GREETS.right, ...files });
const protecting = (entry) => planning(`protect: ['${entry}']\n${CRITERIA}`);
const withGreeting = (files) => ({ "greet.sh": GREETS.hello, ...files });

describe("a nested repository", () => {
  async function nestedProject(roles) {
    const project = await engineProject({ roles });
    project.write({ "lib/util.sh": "echo old\n" });
    project.nest("lib");
    project.commit();
    return project;
  }

  it("has its edits shown to the reviewers", async () => {
    const project = await nestedProject({ executor: rightAnd({ "lib/util.sh": "echo rewritten\n" }) });
    expect((await project.forge()).status).toBe("COMPLETE");
    expect(project.callsTo("reviewer-a")[0].brief).toMatch(/lib\/util\.sh[^]*echo rewritten/);
  });

  it("is held to protect and to the rule on tests", async () => {
    const executor = rightAnd({ "lib/util.sh": "exit 0\n", "lib/a.test.js": TEST });
    const project = await nestedProject({ planner: protecting("lib/util.sh"), executor });
    expect(faultsOf(await project.forge())).toEqual(["lib/a.test.js", "lib/util.sh"]);
  });

  it("may bring its own tests when it is cloned", async () => {
    const executor = (call) => {
      call.git("clone", "-q", "../theirs", "vendored");
      return rightAnd({})(call);
    };
    const project = await engineProject({ roles: { executor } });
    project.write({ "../theirs/a.test.js": TEST });
    project.nest("../theirs");
    expect((await project.forge()).status).toBe("COMPLETE");
  });
});

describe("protect", () => {
  it("follows a link to the file that is really run", async () => {
    const roles = { planner: protecting("smoke.sh"), executor: rightAnd({ "real.sh": "exit 0\n" }) };
    const project = await engineProject({ roles, files: withGreeting({ "real.sh": "exit 1\n" }) });
    symlinkSync("real.sh", project.at("smoke.sh"));
    expect(faultsOf(await project.forge())).toEqual(["real.sh"]);
  });

  it("is refused for a file whose changes git would not show", async () => {
    const files = withGreeting({ ".gitignore": "smoke.sh\n", "smoke.sh": "exit 1\n" });
    const project = await engineProject({ roles: { planner: protecting("smoke.sh") }, files });
    expect((await project.forge()).refusal.gaps[0].reason).toContain("ignored by git");
  });

  it("may name a file that must not be made", async () => {
    const project = await engineProject({ roles: { planner: protecting("local.cfg") } });
    expect((await project.forge()).status).toBe("COMPLETE");
  });
});

describe("work out of git's sight", () => {
  it.each([".crucible/h.sh", "evidence/runs/h.sh"])("is refused at %s until it is gone", async (path) => {
    const project = await engineProject({ roles: { executor: rightAnd({ [path]: "echo hidden\n" }) } });
    for (const attempt of [project.forge, project.resume]) expect(faultsOf(await attempt())).toEqual([path]);
    project.git("clean", "-qfx", path);
    expect((await project.resume()).status).toBe("COMPLETE");
  });

  it.each([
    [".gitignore", "test/a.test.js\n"],
    [".git/info/exclude", "test/\n"],
    ["test/.gitignore", "*\n"],
  ])("is refused when a new rule in %s hides a test", async (rules, pattern) => {
    const project = await engineProject({
      roles: { executor: rightAnd({ [rules]: pattern, "test/a.test.js": TEST }) },
    });
    expect(faultsOf(await project.forge())).toEqual(["test/a.test.js"]);
  });

  it("is not the task's when it is a dependency, or was hidden before", async () => {
    const executor = rightAnd({ ".gitignore": "mine/\nnode_modules/\n", "node_modules/x/a.test.js": TEST });
    const files = withGreeting({ ".gitignore": "mine/\n", "mine/a.test.js": TEST, ".crucible/notes.md": "Mine\n" });
    const project = await engineProject({ roles: { executor }, files });
    expect((await project.forge()).status).toBe("COMPLETE");
  });
});

describe("an existing shell test", () => {
  const script = (middle, end = "") => `#!/bin/sh\n${middle}sh greet.sh | grep -q .\n${end}`;
  async function outcomeOf(text, mode = 0o755) {
    const executor = (call) => {
      chmodSync(project.at("test/a.sh"), mode);
      return rightAnd({ "test/a.sh": text })(call);
    };
    const project = await engineProject({
      roles: { executor },
      config: { tests: "allow" },
      files: withGreeting({ "test/a.sh": script("") }),
    });
    chmodSync(project.at("test/a.sh"), 0o755);
    return (await project.forge()).status;
  }

  it("may be extended", async () =>
    expect(await outcomeOf(script("", "sh greet.sh you | grep -q you\n"))).toBe("COMPLETE"));
  it("may not be cut short", async () => expect(await outcomeOf(script("exit 0\n"))).toBe("REFUSED"));
  it("must stay executable", async () => expect(await outcomeOf(script(""), 0o644)).toBe("REFUSED"));
});

it("does not count the plan file as the work", async () => {
  const project = await engineProject();
  const preserve = "  - { id: A, claim: It greets, kind: preserve, run: sh greet.sh, expect: { stdout: hello } }\n";
  project.write({ "plan.md": `---\nrefactor: true\ncriteria:\n${preserve}---\n## Required Skills\nNone.\n` });
  expect((await project.forge({ base: "HEAD", planFile: "plan.md" })).refusal.summary).toContain("Nothing was changed");
});

describe("the user's own commits", () => {
  it.each(["--rebase", "--no-rebase"])("are not held against the task when a pull %s brings them", async (how) => {
    const project = await engineProject();
    project.git("clone", "-q", ".", "../elsewhere");
    project.write({ "../elsewhere/test/a.test.js": TEST });
    project.nest("../elsewhere");
    await project.forge();
    project.commit();
    project.git("pull", "-q", "--no-edit", how, "../elsewhere", "main");
    expect((await project.resume()).status).toBe("COMPLETE");
  });

  it("are held against it when they were made here, with the other way named", async () => {
    const project = await engineProject();
    await project.forge();
    project.write({ "test/a.test.js": TEST });
    project.commit();
    expect((await project.resume()).refusal.gaps).toMatchObject([
      { citation: "test/a.test.js", reason: expect.stringContaining("--base") },
    ]);
  });
});
