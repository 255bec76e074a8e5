import { renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { verify } from "../../../src/gate/verify.ts";
import { openProject } from "../../../src/project/project.ts";
import { abandonTask } from "../../../src/workflows/task/abandon.ts";
import { reportsOf } from "../../views/support.ts";
import { branchProject, page } from "./support.ts";

const REFUSED = { "a.md": page({ 3: "refused" }) };
const named = ({ gaps }) => gaps.map(({ id, citation }) => `${id} ${citation}`);
const inClone = async (project) => verify(await openProject(project.freshClone()));

async function completedOnRefusedWork(branch = "topic") {
  const project = await branchProject({ branch });
  await project.task(REFUSED, { refuse: true });
  expect((await project.committedTask({ "b.md": "fine\n" })).status).toBe("COMPLETE");
  return project;
}

it("names the refused file in a clone, through any number of later tasks that touch it", async () => {
  const project = await completedOnRefusedWork("main");
  await project.committedTask({ "a.md": page({ 3: "refused", 18: "fine" }) });
  const verification = await inClone(project);
  expect([verification.status, named(verification)]).toEqual(["REFUSED", ["refused a.md"]]);
});

it("lets go of it once the refused lines are reverted, though later work in that file stays", async () => {
  const project = await completedOnRefusedWork("main");
  await project.committedTask({ "a.md": page({ 3: "refused", 18: "fine" }) });
  project.write({ "a.md": page({ 18: "fine" }) });
  await project.resume();
  expect((await project.verify()).ok).toBe(true);
});

it("lets go of it once it is reverted and a pull has changed it, in a clone too", async () => {
  const project = await branchProject({ branch: "main" });
  const theirs = project.freshClone();
  await project.task(REFUSED, { refuse: true });
  await project.task({ "b.md": "fine\n" });
  project.git("checkout", "-q", "a.md");
  writeFileSync(join(theirs, "a.md"), page({ 3: "theirs" }));
  project.git("-C", theirs, "commit", "-qam", "theirs");
  project.git("pull", "-q", "--ff-only", theirs, "main");
  await project.resume();
  project.commit();
  expect([(await project.verify()).ok, (await inClone(project)).ok]).toEqual([true, true]);
});

it("says in a report that refused work is still there", async () => {
  const { markdown } = await reportsOf(await completedOnRefusedWork());
  expect(markdown).toMatch(/Refused work.*a\.md/);
});

it("lets go of it once it is proved", async () => {
  const project = await completedOnRefusedWork();
  await project.proveTheRest();
  expect([(await project.verify()).ok, (await project.verifyBase()).ok]).toEqual([true, true]);
});

it("lets go of it when the user abandons it, in a clone too, but never for the branch", async () => {
  const project = await completedOnRefusedWork();
  expect(named(await project.verifyBase())).toEqual(["refused a.md"]);
  expect(await abandonTask(project.project, "")).toMatchObject({ files: ["a.md"], isShared: true });
  project.commit();
  expect((await inClone(project)).ok).toBe(true);
  expect((await project.verifyBase()).uncovered).toEqual(["a.md"]);
});

it("closes every attempt of a refused task that is abandoned", async () => {
  const project = await branchProject();
  await project.task(REFUSED, { refuse: true });
  expect(await project.resume()).toMatchObject({ status: "REFUSED", attempt: 2 });
  await abandonTask(project.project, "");
  expect((await project.verify()).status).toBe("NO_RUN");
  await project.task({ "b.md": "fine\n" });
  expect((await project.verify()).ok).toBe(true);
});

it("knows refused work that comes back from a stash", async () => {
  const project = await branchProject();
  await project.task(REFUSED, { refuse: true });
  project.git("stash", "-q");
  await project.committedTask({ "b.md": "fine\n" });
  expect((await project.verify()).ok).toBe(true);
  project.git("stash", "pop", "-q");
  await project.task({ "b.md": "finer\n" });
  expect(named(await project.verify())).toEqual(["refused a.md"]);
});

it("knows refused work that was committed to the trunk, on a new branch", async () => {
  const project = await branchProject({ branch: "main" });
  await project.committedTask(REFUSED, { refuse: true });
  project.git("checkout", "-qb", "topic");
  await project.task({ "b.md": "fine\n" });
  expect(named(await project.verify())).toEqual(["refused a.md"]);
});

it("knows a refused file under a new name", async () => {
  const project = await branchProject();
  await project.task({ "new.md": "refused\n" }, { refuse: true });
  renameSync(project.at("new.md"), project.at("moved.md"));
  await project.task({ "b.md": "fine\n" });
  expect(named(await project.verify())).toEqual(["refused moved.md"]);
});
