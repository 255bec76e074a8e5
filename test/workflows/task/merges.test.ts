import { expect, it } from "vitest";
import { byTurn, engineProject, faultsOf, GREETS, greeting } from "../../support/engine.ts";

const THEIR_TEST = { "test/other.test.js": "it('is theirs', () => {});\n" };

/** Commits these files as another person, on a new branch from HEAD, and leaves the working tree alone. */
function theirBranch(project, files) {
  const clone = `${project.outside}/theirs`;
  project.git("clone", "-q", project.root, clone);
  for (const [path, text] of Object.entries(files)) project.write({ [`../theirs/${path}`]: text });
  project.git("-C", clone, "add", "-A");
  project.git("-C", clone, "commit", "-qm", "theirs", "--author", "other <other@example.invalid>");
  project.git("fetch", "-q", clone, "HEAD:theirs");
}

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

it("measures a refused task from the trunk that it was rebased onto", async () => {
  const project = await engineProject({ roles: { executor: greeting("wrong") } });
  project.git("checkout", "-qb", "topic");
  await project.forge();
  project.commit();
  project.git("checkout", "-q", "main");
  project.write(THEIR_TEST);
  project.commit();
  project.git("rebase", "-q", "main", "topic");
  project.write({ "greet.sh": GREETS.right });
  const { status, run } = await project.resume();
  expect([status, run.context.scan.size.paths]).toEqual(["COMPLETE", ["greet.sh"]]);
});
