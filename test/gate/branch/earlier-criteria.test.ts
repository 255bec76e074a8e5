import { expect, it } from "vitest";
import { earlierCriteria } from "../../../src/gate/branch/earlier-criteria.ts";
import { faultsOf } from "../../support/engine.ts";
import { branchProject, page, prints } from "./support.ts";

const heldTo = async ({ run }) => (await earlierCriteria(run)).map(({ runId }) => runId);

it("refuses a task that breaks an earlier one of the branch", async () => {
  const project = await branchProject();
  const { run } = await project.committedTask({ "c.sh": "echo 1\n" }, { plan: prints("c.sh", 1) });
  expect(faultsOf(await project.task({ "c.sh": "echo 2\n" }, { plan: prints("c.sh", 2) }))).toEqual([`${run.id}/C`]);
});

it("lets go of a task that the user reverted", async () => {
  const project = await branchProject({ files: { "c.sh": `echo 0\nexit\n${page()}` } });
  await project.committedTask({ "c.sh": `echo 1\nexit\n${page()}` }, { plan: prints("c.sh", 1) });
  project.write({ "c.sh": `echo 0\nexit\n${page({ 20: "edited since" })}` });
  expect(await heldTo(await project.task({ "a.md": "more\n" }))).toEqual([]);
});

it("holds a task on the trunk to the tasks that are not pushed yet", async () => {
  const project = await branchProject({ branch: "main" });
  project.git("remote", "add", "origin", project.freshClone("--bare"));
  project.git("push", "-qu", "origin", "main");
  const { run } = await project.committedTask({ "c.sh": "echo 1\n" }, { plan: prints("c.sh", 1) });
  expect(await heldTo(await project.committedTask({ "a.md": "more\n" }))).toEqual([run.id]);
  project.git("push", "-q");
  expect(await heldTo(await project.task({ "b.md": "more\n" }))).toEqual([]);
});
