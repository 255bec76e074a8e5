import { expect, it } from "vitest";
import { byTurn, engineProject, faultsOf, GREETS, greeting, planning, writing } from "../../support/engine.ts";

const THEIR_TEST = { "test/other.test.js": "it('is theirs', () => {});\n" };
const COUNTS = "criteria:\n  - { id: C, claim: It counts, kind: change, run: sh count.sh, expect: { stdout: '3' } }\n";

/** Commits these files as another person, on a new branch from HEAD, and leaves the working tree alone. */
function theirBranch(project, files) {
  const clone = `${project.outside}/theirs`;
  project.git("clone", "-q", project.root, clone);
  for (const [path, text] of Object.entries(files)) project.write({ [`../theirs/${path}`]: text });
  project.git("-C", clone, "add", "-A");
  project.git("-C", clone, "commit", "-qm", "theirs", "--author", "other <other@example.invalid>");
  project.git("fetch", "-q", clone, "HEAD:theirs");
}

it("merges two branches that each completed a run without a conflict, and renews the stale verdict", async () => {
  const project = await engineProject();
  project.git("checkout", "-qb", "goodbye");
  await project.forge();
  project.commit();
  project.git("checkout", "-qb", "count", "main");
  Object.assign(project.roles, { planner: planning(COUNTS), executor: writing({ "count.sh": "echo 3\n" }) });
  expect((await project.forge({ task: "Add count.sh" })).status).toBe("COMPLETE");
  project.commit();

  project.git("checkout", "-q", "goodbye");
  project.git("merge", "-q", "--no-edit", "count");
  expect(project.git("status", "--porcelain")).toBe("");
  expect(await project.verify()).toMatchObject({ status: "STALE", changed: ["greet.sh"], next: "crucible resume" });
  const renewed = await project.resume();
  expect(renewed.status).toBe("COMPLETE");
  expect(project.callsTo("reviewer-a").at(-1).brief).toMatch(/Brought by a merge[^]*greet\.sh/);
  expect(project.callsTo("executor")).toHaveLength(2);
  expect((await project.verify()).ok).toBe(true);
});

it("does not blame a remediation for the tests that the user pulled after the refusal", async () => {
  const project = await engineProject({ roles: { executor: byTurn(greeting("wrong"), greeting("right")) } });
  theirBranch(project, THEIR_TEST);
  await project.forge();
  project.git("merge", "-q", "theirs");
  expect((await project.remediate()).status).toBe("COMPLETE");
});

it("holds what the executor merges against it, in every later attempt too", async () => {
  const executor = (call) => {
    call.git("merge", "-q", "theirs");
    return greeting("right")(call);
  };
  const project = await engineProject({ roles: { executor } });
  theirBranch(project, THEIR_TEST);
  for (const attempt of [project.forge, project.resume])
    expect(faultsOf(await attempt())).toEqual(["test/other.test.js"]);
});

it("judges all of another person's branch that is offered with --base, also on resume", async () => {
  const project = await engineProject();
  theirBranch(project, { ...THEIR_TEST, "greet.sh": GREETS.right });
  project.git("checkout", "-q", "theirs");
  expect(faultsOf(await project.forge({ base: "main" }))).toEqual(["test/other.test.js"]);
  project.write({ NOTES: "mine" });
  expect(faultsOf(await project.resume())).toEqual(["test/other.test.js"]);
  project.git("rm", "-q", "test/other.test.js");
  expect((await project.resume()).status).toBe("COMPLETE");
});

it("measures --base from where the work left a branch that has since moved on", async () => {
  const project = await engineProject();
  theirBranch(project, THEIR_TEST);
  project.write({ "greet.sh": GREETS.right });
  const { status, run } = await project.forge({ base: "theirs" });
  expect([status, run.context.base.commit]).toEqual(["COMPLETE", project.git("rev-parse", "main")]);
  expect(project.callsTo("executor")).toEqual([]);
});
