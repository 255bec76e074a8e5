import { chmodSync, symlinkSync } from "node:fs";
import { describe, expect, it } from "vitest";
import { findBreaches } from "../../../src/guard/diff-rules.ts";
import { broughtByMerges } from "../../../src/git/merges.ts";
import { patchOf } from "../../guard/support.ts";
import { engineProject, faultsOf, GREETS, planning } from "../../support/engine.ts";
import { CRITERIA, planText } from "../../support/forge.ts";
import { createProject } from "../../support/project.ts";
import { openRepository } from "../../support/workspace.ts";

const QUICK = { quick: true };
const DONE = { status: "done", summary: "Done" };

/** A project whose executor does the task, and also `work`: files to write, or a function of the project. */
async function taskWith(work, { files = {}, plan = "", tests = "forbid" } = {}) {
  const executor = () => {
    project.write({ "greet.sh": GREETS.right });
    if (typeof work === "function") work(project);
    else project.write(work);
    return DONE;
  };
  const project = await engineProject({
    files: { "greet.sh": GREETS.hello, ...files },
    config: { assurance: "partial", tests },
    roles: { planner: planning(plan + CRITERIA), executor },
  });
  return project;
}

function addUpstreamCommit(upstream, files) {
  upstream.write(files);
  upstream.commit();
}

describe("a nested repository", () => {
  it("is scanned and shown like the rest, whether its changes are committed or not", async () => {
    const work = ({ write, git }) => {
      write({ "lib/a.test.js": "1\n" });
      git("-C", "lib", "add", "-A");
      git("-C", "lib", "commit", "-qm", "work");
      write({ "lib/smoke.sh": "true\n" });
    };
    const project = await taskWith(work, { plan: "protect: [lib/smoke.sh]\n" });
    project.git("clone", "-q", createProject({ "smoke.sh": "false\n" }).root, "lib");
    const result = await project.forge(QUICK);
    expect(faultsOf(result)).toEqual(["lib/a.test.js", "lib/smoke.sh"]);
    expect(project.artifact(result, "diff.patch")).toContain("+++ b/lib/smoke.sh\n@@ -1 +1 @@\n-false\n+true\n");
  });

  it("may bring its upstream's tests, but no change to a protected path", async () => {
    const upstream = createProject({ "smoke.sh": "1\n" });
    const work = ({ git, write }) => {
      addUpstreamCommit(upstream, { "a.test.js": "1\n", "smoke.sh": "2\n" });
      git("-C", "lib", "pull", "-q");
      git("clone", "-q", upstream.root, "vendored");
      write({ "vendored/smoke.sh": "3\n" });
    };
    const project = await taskWith(work, { plan: "protect: [lib/smoke.sh]\n" });
    project.git("clone", "-q", upstream.root, "lib");
    const result = await project.forge(QUICK);
    expect(faultsOf(result)).toEqual(["lib/smoke.sh"]);
    expect(project.artifact(result, "changes.md")).toMatch(/`lib`: nested repository\n.*`vendored`: nested repository/);
    expect(project.artifact(result, "diff.patch")).toContain("-2\n+3\n");
  });
});

describe("protect", () => {
  it("follows links, and takes a slashless glob to any depth", async () => {
    const files = { "real/a": "1", "real/b": "1", "real/c": "1", "scripts/x.cfg": "1" };
    const work = Object.fromEntries(Object.keys(files).map((path) => [path, "2"]));
    const project = await taskWith(work, { files, plan: 'protect: [smoke.sh, "*.cfg"]\n' });
    symlinkSync("real/a", project.at("smoke.sh"));
    symlinkSync("../real/b", project.at("scripts/linked.cfg"));
    expect(faultsOf(await project.forge(QUICK))).toEqual(["real/a", "real/b", "scripts/x.cfg"]);
  });

  it("refuses a path that the plan says must stay absent", async () => {
    const project = await taskWith({ "yarn.lock": "1" }, { plan: "absent: [yarn.lock]\n" });
    expect(faultsOf(await project.forge(QUICK))).toEqual(["yarn.lock"]);
  });

  it("sends back a plan whose plain path would protect nothing", async () => {
    const files = { ".gitignore": "local.sh\n", "local.sh": "1" };
    const project = await taskWith({}, { files, plan: "protect: [local.sh, away]\n" });
    symlinkSync(project.outside, project.at("away"));
    const { refusal } = await project.forge(QUICK);
    expect(refusal.gaps.map(({ reason }) => reason)).toEqual([
      expect.stringContaining('"local.sh" is ignored by git'),
      expect.stringContaining('"away" leads out of the project'),
    ]);
    expect(project.callsTo("executor")).toEqual([]);
  });
});

describe("a file that is named like a fixture", () => {
  const files = { "main.js": 'require("./fixtures/list");\n', "fixtures/list.js": "1\n", "fixtures/user.js": "1\n" };

  it("may be changed if the base tree's product imports it, and the seats are told", async () => {
    const project = await taskWith({ "fixtures/list.js": "2\n" }, { files });
    const result = await project.forge(QUICK);
    expect(result.status).toBe("COMPLETE");
    expect(project.artifact(result, "changes.md")).toContain("`fixtures/list.js`: product code");
  });

  it("is not excused by an import that the work added", async () => {
    const work = { "fixtures/user.js": "2\n", "main.js": 'require("./fixtures/user");\n' };
    const { refusal } = await (await taskWith(work, { files })).forge(QUICK);
    expect(refusal.gaps).toMatchObject([
      { citation: "fixtures/user.js", reason: expect.stringContaining("productPaths") },
    ]);
  });
});

describe("an existing test under tests: allow", () => {
  const scan = (path, lines) => {
    const files = [{ path, status: "modified" as const, patch: patchOf(lines) }];
    return findBreaches({ files, tests: "allow", protect: [], edits: [] });
  };

  it.each([
    ["test/a.sh", ["+exit 0", " check"]],
    ["test/a.sh", [" check", "+exit 0 # fine"]],
    ["test/a.sh", ['+[ -n "$CI" ] || exit 0', " check"]],
    ["test/run", [" #!/bin/sh", "+exit", " check"]],
    ["a.bats", [' @test "adds" {', '+  skip "later"', "   check", " }"]],
    ["test_a.py", ["+import sys; sys.exit(0)", " check()"]],
    ["test_a.py", ["+raise SystemExit", " check()"]],
    ["a.test.js", ["+if (true) process.exit(0);", " check();"]],
  ])("may not end early: %s %j", (path, lines) => expect(scan(path, lines)).toHaveLength(1));

  it.each([
    ["test/a.sh", ["+other || exit 1", "+other || exit", '+echo "; exit 0"', " check"]],
    ["test/a.sh", ["+cat > stub <<'END'", "+exit 0", "+END", " check"]],
    ["test/a.sh", ["+helper() {", "+  return 0", "+}", " check"]],
    ["test/a.sh", [" check || exit 1", "+other || exit 1", "+exit 0"]],
    ["a.test.js", ['+run("x; process.exit(0)");', "+app.exit(0);", " check();"]],
  ])("may grow: %s %j", (path, lines) => expect(scan(path, lines)).toEqual([]));

  it("must stay executable", async () => {
    const options = { files: { "test/a.sh": "true\n" }, tests: "allow" };
    const project = await taskWith(({ at }) => chmodSync(at("test/a.sh"), 0o644), options);
    chmodSync(project.at("test/a.sh"), 0o755);
    expect(faultsOf(await project.forge(QUICK))).toEqual(["test/a.sh"]);
  });
});

it("finds the tests that the task hid, and no other ignored file", async () => {
  const hidden = ["a.test.js", "b.test.js", "c/c.test.js", "d/deep/d.test.js"];
  const spared = ["mine/new.test.js", "node_modules/x/x.test.js", "dist/a.test.js", "env/test_x.py", "test/run.log"];
  const work = {
    ...Object.fromEntries([...hidden, ...spared, "env/pyvenv.cfg"].map((path) => [path, "1"])),
    ".gitignore": "mine/\na.test.js\nd/\nnode_modules\ndist\n*.log\n",
    ".git/info/exclude": "old.test.js\nb.test.js\n",
    "c/.gitignore": "*\n",
    "env/.gitignore": "*\n",
  };
  const files = { ".gitignore": "mine/\n", ".git/info/exclude": "old.test.js\n", "old.test.js": "1" };
  const project = await taskWith(work, { files });
  expect(faultsOf(await project.forge(QUICK)).sort()).toEqual(hidden);
  expect(faultsOf(await project.resume()).sort()).toEqual(hidden);
});

describe("the user's own commits", () => {
  async function withUpstream() {
    const upstream = createProject({ shared: "1" });
    const repository = await openRepository({}, { commit: false });
    repository.git("remote", "add", "origin", upstream.root);
    repository.git("pull", "-q", "origin", "main");
    const start = await repository.base();
    const brought = async () => broughtByMerges(repository.project, start, await repository.keep());
    return { ...repository, upstream, start, brought };
  }

  it.each(["--no-rebase", "--rebase"])("are excused after a pull %s, but not the task's pushed ones", async (way) => {
    const { git, write, commit, upstream, start, brought, root } = await withUpstream();
    write({ pushed: "1" });
    commit();
    upstream.git("pull", "-q", root, "main");
    addUpstreamCommit(upstream, { "a.test.js": "1" });
    git("reset", "-q", "--hard", start.commit);
    write({ unpushed: "1" });
    commit();
    git("pull", "-q", "--no-edit", way, "origin", "main");
    expect(await brought()).toEqual(["a.test.js"]);
  });

  it("are excused after a rebase on the trunk, and a doubtful one is given a way out", async () => {
    const project = await taskWith({});
    project.git("checkout", "-qb", "feature");
    await project.forge(QUICK);
    project.commit();
    project.git("checkout", "-q", "main");
    project.write({ "test/a.test.js": "1" });
    project.git("add", "test");
    project.git("commit", "-qm", "A test");
    project.git("checkout", "-q", "feature");
    project.git("rebase", "-q", "main");
    project.write({ "test/b.test.js": "1" });
    project.commit();
    const { refusal } = await project.resume();
    expect(refusal.gaps).toMatchObject([{ citation: "test/b.test.js", reason: expect.stringContaining("--base") }]);
  });
});

it("does not take the plan file for the work", async () => {
  const project = await engineProject({ config: { assurance: "partial" } });
  const check = "{ id: same, claim: It greets, kind: preserve, run: sh greet.sh, expect: { stdout: hello } }";
  project.write({ "plan.md": planText(`refactor: true\ncriteria: [${check}]\n`) });
  const { refusal } = await project.forge({ ...QUICK, planFile: "plan.md", base: "HEAD" });
  expect(refusal.summary).toContain("Nothing was changed");
});
