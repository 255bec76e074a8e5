// Local runs are in no commit, and those of every branch lie side by side.
import { rmSync } from "node:fs";
import { expect, it } from "vitest";
import { coverageOf } from "../../../src/gate/branch/coverage.ts";
import { faultsOf } from "../../support/engine.ts";
import { branchProject, page, prints } from "./support.ts";

const local = (options = {}) => branchProject({ ...options, config: { commitProofs: false } });
const runsIn = ({ tasks }) => tasks.map(({ runId }) => runId);
const named = ({ gaps }) => gaps.map(({ id, citation }) => `${id} ${citation}`);

it("does not hold a branch to the task of another that made one of the same changes", async () => {
  const project = await local({ files: { "c.sh": "echo 0\n" } });
  await project.committedTask({ "lock.md": "same\n", "c.sh": "echo 1\n", "x.md": "x\n" }, { plan: prints("c.sh", 1) });
  project.git("checkout", "-qb", "other", "main");
  const { run, status } = await project.task({ "lock.md": "same\n", "c.sh": "echo 2\n" }, { plan: prints("c.sh", 2) });
  const verification = await project.verifyBase();
  expect([status, verification.ok, runsIn(verification)]).toEqual(["COMPLETE", true, [run.id]]);
});

it("follows work that was proved on the trunk to the branch that it was committed on, and no other", async () => {
  const project = await local({ branch: "main", files: { "c.sh": "echo 0\n" } });
  const { run } = await project.task({ "c.sh": "echo 1\n" }, { plan: prints("c.sh", 1) });
  project.git("checkout", "-qb", "first");
  project.commit();
  project.git("checkout", "-qb", "second", "main");
  expect((await project.committedTask({ "c.sh": "echo 2\n" }, { plan: prints("c.sh", 2) })).status).toBe("COMPLETE");
  project.onTrunk({ "a.md": "moved\n" });
  project.git("checkout", "-q", "first");
  expect([(await project.verify()).runId, runsIn(await project.verifyBase())]).toEqual([run.id, [run.id]]);
  expect(faultsOf(await project.task({ "c.sh": "echo 3\n" }, { plan: prints("c.sh", 3) }))).toEqual([`${run.id}/C`]);
});

it("lets go of a branch's tasks once they are merged, though the branch goes on", async () => {
  const project = await local({ files: { "c.sh": "echo 0\n" } });
  await project.committedTask({ "c.sh": "echo 1\n" }, { plan: prints("c.sh", 1) });
  project.git("checkout", "-q", "main");
  project.git("merge", "-q", "--squash", "topic");
  project.commit();
  project.write({ "c.sh": "echo 5\n" });
  project.commit();
  project.git("checkout", "-qB", "topic");
  const { run, status } = await project.task({ "c.sh": "echo 6\n" }, { plan: prints("c.sh", 6) });
  expect([status, runsIn(await project.verifyBase())]).toEqual(["COMPLETE", [run.id]]);
});

it("covers a change that was picked onto another branch, and the top of a stack whose bottom was squashed", async () => {
  const project = await local();
  await project.committedTask({ "a.md": page({ 3: "bottom" }) });
  project.git("checkout", "-qb", "top");
  const { run } = await project.committedTask({ "a.md": page({ 3: "bottom", 10: "top" }) });
  project.git("checkout", "-qb", "picked", "main");
  project.git("cherry-pick", "top");
  expect(await project.verifyBase()).toMatchObject({ ok: true, tasks: [{ runId: run.id }] });

  project.onTrunk({ "a.md": page({ 3: "bottom", 18: "trunk" }) });
  project.git("rebase", "-q", "--onto", "main", "topic", "top");
  expect(await project.verifyBase()).toMatchObject({ ok: true, tasks: [{ runId: run.id }] });
});

it.each([
  ["a new file", "new.md", (project) => rmSync(project.at("new.md"))],
  ["a change to a file", "b.md", (project) => project.git("checkout", "-q", "b.md")],
])("names %s that a run was judged with and the branch lacks, and judges its absence", async (_, path, leaveOut) => {
  const project = await local();
  await project.task({ "a.md": page({ 3: "one" }), "b.md": page({ 3: "one" }), "new.md": "new\n" });
  leaveOut(project);
  expect(named(await project.verifyBase())).toEqual([`lacking ${path}`]);
  const { run, calls } = await project.cost(project.proveWork);
  expect([calls, run.context.scan.size.paths, (await project.verifyBase()).ok]).toEqual([1, [path], true]);
  project.write({ "a.md": page({ 3: "two" }) });
  expect((await project.proveWork()).run.context.scan.size.paths).toEqual(["a.md"]);
  expect((await project.verifyBase()).ok).toBe(true);
});

it("asks for no file of a run once all of the branch has been judged again without it", async () => {
  const project = await local();
  await project.task({ "a.md": page({ 3: "one" }), "new.md": "new\n" });
  rmSync(project.at("new.md"));
  project.write({ "b.md": page({ 3: "by hand" }) });
  expect(await coverageOf(project.project, { base: "main" })).toMatchObject({
    uncovered: ["b.md", "new.md"],
    lacking: ["new.md"],
  });
  await project.proveWork({ base: "main" });
  expect((await project.verifyBase()).ok).toBe(true);
});

it("takes a damaged local run for damage only while its work is unproved", async () => {
  const project = await local();
  const { run } = await project.task({ "a.md": page({ 3: "one" }) });
  project.write({ [`evidence/validation-artifacts/${run.id}/diff.patch`]: "edited\n" });
  expect((await project.verifyBase()).status).toBe("DAMAGED");
  await project.proveWork();
  expect((await project.verifyBase()).ok).toBe(true);
});

it.each([false, true])(
  "names the only file of an earlier task that a commit forgot, with commitProofs %s",
  async (commitProofs) => {
    const project = await branchProject({ config: { commitProofs } });
    await project.task({ "migration.md": "new\n" });
    await project.task({ "a.md": page({ 3: "one" }) });
    project.git("add", "--", ".", ":!migration.md");
    project.git("commit", "-qm", "work");
    const commit = project.git("rev-parse", "HEAD");
    expect((await coverageOf(project.project, { base: "main", commit })).lacking).toEqual(["migration.md"]);
    if (commitProofs)
      expect(named(await project.verifyBase("origin/main", project.freshClone()))).toEqual(["lacking migration.md"]);

    rmSync(project.at("migration.md"));
    expect((await project.cost(project.proveWork)).calls).toBe(1);
    project.commit();
    expect((await project.verifyBase()).ok).toBe(true);
    if (commitProofs) expect((await project.verifyBase("origin/main", project.freshClone())).ok).toBe(true);
  },
);

it("asks nothing about the last task once it is wholly undone", async () => {
  const project = await local();
  const { run } = await project.task({ "a.md": page({ 3: "one" }) });
  await project.task({ "new.md": "new\n" });
  rmSync(project.at("new.md"));
  expect([(await project.verifyBase()).ok, await project.verify()]).toMatchObject([true, { ok: true, runId: run.id }]);
});
