import { chmodSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { expectExit } from "../../support/forge.ts";
import { branchProject, page, prints } from "./support.ts";

it("covers a file that two tasks changed in turn, and lists both", async () => {
  const project = await branchProject();
  await project.committedTask({ "a.md": page({ 3: "one" }), "new.md": "new\n" });
  await project.task({ "a.md": page({ 3: "two" }) });
  expect(await project.verifyBase()).toMatchObject({
    ok: true,
    changed: ["a.md", "new.md"],
    tasks: [1, 2].map((number) => ({ task: `Task ${number}`, status: "COMPLETE", assurance: "partial" })),
  });
});

it("names every uncovered file, however many there are", async () => {
  const project = await branchProject();
  const names = Array.from({ length: 12 }, (_, index) => `file-${index}.txt`);
  project.write(Object.fromEntries(names.map((name) => [name, name])));
  expectExit(await project.crucible(["verify", "--base", "main"]), 2, ...names, "crucible prove");
});

it("does not cover a change of mode that no proof made", async () => {
  const project = await branchProject();
  await project.task({ "a.md": page({ 3: "one" }) });
  chmodSync(project.at("a.md"), 0o755);
  expect((await project.verifyBase()).uncovered).toEqual(["a.md"]);
});

it("has prove judge only the hand edit that lies between two proofs", async () => {
  const project = await branchProject();
  await project.committedTask({ "a.md": page({ 3: "one" }) });
  project.write({ "a.md": page({ 3: "one", 10: "by hand" }) });
  await project.committedTask({ "a.md": page({ 3: "one", 10: "by hand", 17: "two" }) });
  expect((await project.verifyBase()).uncovered).toEqual(["a.md"]);
  const patch = project.artifact(await project.proveTheRest(), "diff.patch");
  expect(patch.match(/^[+-][^+-].*/gm)).toEqual(["-line 10", "+by hand"]);
  expect((await project.verifyBase()).ok).toBe(true);
  expect((await project.cost(project.proveTheRest)).calls).toBe(0);
});

it("takes a branch that changed nothing for bad input", async () => {
  const project = await branchProject();
  expectExit(await project.crucible(["verify", "--base", "main"]), 1, "Nothing has changed");
});

it("tells a shallow clone to deepen", async () => {
  const project = await branchProject();
  await project.committedTask({ "a.md": page({ 3: "one" }) });
  project.onTrunk({ "b.md": "moved\n" });
  const shallow = project.freshClone("--depth", "1", "--no-single-branch");
  await expect(project.verifyBase("origin/main", shallow)).rejects.toThrow("git fetch --unshallow");
  expectExit(await project.crucible(["forge", "Do it", "--base", "origin/main"], { cwd: shallow }), 1, "shallow clone");
});

it("seats all six for a branch that drops the trunk's sensitive paths, so that its proof counts", async () => {
  const project = await branchProject({ config: { sensitive: ["a.md"] } });
  project.configure({ sensitive: [] });
  await project.task({ "a.md": page({ 3: "one" }) });
  expect(await project.verifyBase()).toMatchObject({
    uncovered: [".crucible/config.json"],
    tasks: [{ status: "COMPLETE", assurance: "independent" }],
  });
});

it("has prove mend a proof that the trunk's new config no longer counts", async () => {
  const project = await branchProject();
  await project.committedTask({ "a.md": page({ 3: "one" }) });
  project.onTrunk({ ".crucible/config.json": '{"assurance":"independent"}' });
  expect(await project.verifyBase()).toMatchObject({
    tasks: [{ status: "STALE", gaps: [{ id: "assurance" }] }],
    next: "crucible prove",
  });
  await project.proveTheRest();
  expect((await project.verifyBase()).ok).toBe(true);
});

it("names the base in its advice where a plain prove would not start from it", async () => {
  const project = await branchProject({ branch: "main" });
  project.write({ "a.md": "by hand\n" });
  project.commit();
  expect((await project.verifyBase("HEAD~1")).next).toBe("crucible prove --base 'HEAD~1'");
});

it("does not cover a colleague's unproven files that were merged in between two attempts", async () => {
  const project = await branchProject();
  const theirs = project.freshClone();
  await project.committedTask({ "a.md": page({ 3: "one" }) }, { refuse: true });
  writeFileSync(join(theirs, "b.md"), "theirs\n");
  project.git("-C", theirs, "commit", "-qam", "theirs", "--author", "Other <other@example.com>");
  project.git("pull", "-q", "--no-rebase", "--no-edit", theirs, "HEAD");
  project.write({ "a.md": page({ 3: "two" }) });
  expect((await project.resume()).status).toBe("COMPLETE");
  expect((await project.verifyBase()).uncovered).toEqual(["b.md"]);
  await project.proveTheRest();
  expect((await project.verifyBase()).ok).toBe(true);
});

it("does not let a branch allow its own tests", async () => {
  const project = await branchProject();
  project.configure({ tests: "allow" });
  await project.task({ "x.sh": "echo 1\n", "test/x.test.js": "it('x', () => {});\n" }, { plan: prints("x.sh", 1) });
  expect(await project.verifyBase()).toMatchObject({
    tasks: [{ status: "STALE", gaps: [{ id: "tests" }] }],
    next: "git diff main -- .crucible/config.json",
  });
});

it("fails on an edited proof in a clone", async () => {
  const project = await branchProject();
  const { run } = await project.task({ "a.md": page({ 3: "one" }) });
  const proof = `evidence/proofs/${run.id}.proof`;
  project.write({ [proof]: project.read(proof).replace("Task 1", "Task 2"), "a.md": page({ 3: "two" }) });
  project.commit();
  expect(await project.verifyBase("origin/main", project.freshClone())).toMatchObject({ ok: false, status: "DAMAGED" });
});

it("sends a new branch's work to prove, not to the trunk's last task", async () => {
  const project = await branchProject({ branch: "main" });
  await project.committedTask({ "a.md": "one\n" });
  project.git("checkout", "-qb", "topic");
  project.write({ "b.md": "two\n" });
  expect(await project.verify()).toMatchObject({ status: "STALE", next: "crucible prove" });
});
