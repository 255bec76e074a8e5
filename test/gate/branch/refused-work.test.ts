import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { filesIn, refusedWork } from "../../../src/gate/branch/refused-work.ts";
import { abandonTask } from "../../../src/workflows/task/abandon.ts";
import { faultsOf, GREETS, planning, writing } from "../../support/engine.ts";
import { branchProject, page, prints } from "./support.ts";

const REFUSED = { "a.md": page({ 3: "refused" }) };
const named = ({ gaps }) => gaps.map(({ id, citation }) => `${id} ${citation}`);
const refusedIn = async ({ project }) => filesIn(await refusedWork(project));
const judged = ({ run }) => run.context.scan.size.paths;

/** The second task has a base of its own, which leaves the refused work out. */
async function completedOnRefusedWork(branch = "topic") {
  const project = await branchProject({ branch });
  await project.task(REFUSED, { refuse: true });
  expect((await project.committedTask({ "b.md": "fine\n" })).status).toBe("COMPLETE");
  return project;
}

it("holds a task under another name to the checks of the refused work beneath it", async () => {
  const project = await branchProject();
  project.write({ "total.sh": "echo 1249\n" });
  project.roles.prover = planning(prints("total.sh", 1250));
  await project.proveWork({ task: "Make the total 1250" });
  project.write({ "other.sh": "echo 7\n" });
  project.roles.prover = planning(prints("other.sh", 7));
  expect(faultsOf(await project.proveWork({ task: "Add another" }))).toEqual(["C"]);
  expect(project.callsTo("prover").at(-1).brief).toMatch(/Add another[^]*Make the total 1250[^]*was refused/);

  project.write({ "total.sh": "echo 1250\n" });
  const mended = await project.cost(project.proveWork);
  expect([mended.status, mended.calls, judged(mended)]).toEqual(["COMPLETE", 1, ["other.sh", "total.sh"]]);
  expect([(await project.verify()).ok, (await project.verifyBase()).ok]).toEqual([true, true]);
});

it("starts a forge on top of refused work from that work's base", async () => {
  const project = await branchProject({ files: { "greet.sh": GREETS.hello } });
  await project.task(REFUSED, { refuse: true });
  project.roles.executor = writing({ "greet.sh": 'echo goodbye "$1"\n' });
  const outcome = await project.forge();
  expect([outcome.status, judged(outcome), await refusedIn(project)]).toEqual(["COMPLETE", ["a.md", "greet.sh"], []]);
});

it("lets an explicit base settle only its own diff", async () => {
  const project = await completedOnRefusedWork("main");
  await project.committedTask({ "a.md": page({ 3: "refused", 18: "fine" }) });
  expect(await refusedIn(project)).toEqual(["a.md"]);
  const outcome = await project.proveWork();
  expect(project.artifact(outcome, "diff.patch").match(/^\+[^+].*/gm)).toEqual(["+refused"]);
  expect([outcome.status, (await project.verify()).ok]).toEqual(["COMPLETE", true]);
});

it("lets go of it once the refused lines are reverted, though later work in that file stays", async () => {
  const project = await completedOnRefusedWork("main");
  await project.committedTask({ "a.md": page({ 3: "refused", 18: "fine" }) });
  project.write({ "a.md": page({ 18: "fine" }) });
  expect(await refusedIn(project)).toEqual([]);
});

it("lets go of it once it is reverted and a pull has changed the same lines", async () => {
  const project = await branchProject({ branch: "main" });
  const theirs = project.freshClone();
  await project.task(REFUSED, { refuse: true });
  project.git("checkout", "-q", "a.md");
  writeFileSync(join(theirs, "a.md"), page({ 3: "theirs" }));
  project.git("-C", theirs, "commit", "-qam", "theirs");
  project.git("pull", "-q", "--ff-only", theirs, "main");
  expect([await refusedIn(project), await project.proveWork()]).toEqual([[], undefined]);
});

it("leaves the files uncovered, and nothing to commit, when the user abandons it", async () => {
  const project = await completedOnRefusedWork();
  expect(named(await project.verifyBase())).toEqual(["refused a.md"]);
  expect(await abandonTask(project.project, "")).toMatchObject({ files: ["a.md"] });
  expect([(await project.verify()).ok, project.git("status", "--porcelain")]).toEqual([true, ""]);
  expect(named(await project.verifyBase())).toEqual(["uncovered a.md"]);
  expect(await project.proveWork()).toMatchObject({ status: "COMPLETE", attempt: 1 });
});

it("closes every attempt of a refused task that is abandoned", async () => {
  const project = await branchProject();
  await project.task(REFUSED, { refuse: true });
  expect(await project.resume()).toMatchObject({ status: "REFUSED", attempt: 2 });
  await abandonTask(project.project, "");
  expect([(await project.verify()).status, await refusedIn(project)]).toEqual(["NO_RUN", []]);
});

it("forgets refused work while it is stashed, and knows it when it comes back on a new branch", async () => {
  const project = await branchProject();
  await project.task(REFUSED, { refuse: true });
  project.git("stash", "-q");
  expect([(await project.verify()).status, await project.proveWork()]).toEqual(["NO_RUN", undefined]);
  await project.committedTask({ "b.md": "fine\n" });
  project.onTrunk({ "a.md": page({ 18: "trunk" }) });
  project.git("checkout", "-qb", "other", "main");
  project.git("stash", "pop", "-q");
  const outcome = await project.cost(() => project.proveWork({ isAutomatic: true }));
  expect([outcome.status, outcome.calls, await refusedIn(project)]).toEqual(["REFUSED", 0, ["a.md"]]);
});

it("knows refused work that was committed to the trunk, on a new branch", async () => {
  const project = await branchProject({ branch: "main" });
  await project.committedTask(REFUSED, { refuse: true });
  project.git("checkout", "-qb", "topic");
  project.write({ "b.md": "fine\n" });
  const outcome = await project.proveWork({ task: "Something else" });
  expect([outcome.attempt, judged(outcome)]).toEqual([2, ["a.md", "b.md"]]);
});

it("does not bring a refusal to another branch by an untracked file that both have", async () => {
  const project = await branchProject();
  await project.task({ ...REFUSED, "notes.md": "mine\n" }, { refuse: true });
  project.git("commit", "-qam", "work");
  project.git("checkout", "-qb", "other", "main");
  project.write({ "b.md": "fine\n" });
  expect(await project.proveWork()).toMatchObject({ status: "COMPLETE", attempt: 1 });
});

it("judges refused work against the trunk's lines that it has since been merged over", async () => {
  const project = await branchProject();
  await project.committedTask(REFUSED, { refuse: true });
  project.onTrunk({ "a.md": page({ 3: "trunk" }) });
  project.git("merge", "-q", "--no-edit", "-X", "ours", "main");
  const outcome = await project.proveWork({ task: "Keep ours" });
  expect(project.artifact(outcome, "diff.patch").match(/^[+-][^+-].*/gm)).toEqual(["-trunk", "+refused"]);
  expect((await project.verifyBase()).ok).toBe(true);
});
