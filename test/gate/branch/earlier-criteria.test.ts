import { expect, it } from "vitest";
import { earlierCriteria } from "../../../src/gate/branch/earlier-criteria.ts";
import { approving, byTurn, faultsOf, objecting, planning } from "../../support/engine.ts";
import { expectExit } from "../../support/forge.ts";
import { branchProject, page, prints } from "./support.ts";

const JUDGE = "oracle-auditor-3";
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

it("still holds a task whose appended lines were reworded", async () => {
  const project = await branchProject({ files: { "c.sh": ": a\n: b\n: c\n" } });
  const script = (comment, output) => ({ "c.sh": `: a\n: b\n: c\n# ${comment}\necho ${output}\n` });
  const { run } = await project.committedTask(script("tax", 20), { plan: prints("c.sh", 20) });
  await project.committedTask({ ...script("The tax", 20), "d.sh": "echo 1\n" }, { plan: prints("d.sh", 1) });
  const third = await project.task({ ...script("The tax", 0), "e.sh": "echo 2\n" }, { plan: prints("e.sh", 2) });
  expect(faultsOf(third)).toEqual([`${run.id}/C`]);
});

it("holds later tasks to a probe that caught a defect, and to no other", async () => {
  const project = await branchProject();
  const probes = [
    { claim: "It names no fault", run: "! grep fault c.sh" },
    { claim: "It is short", run: "test $(wc -l < c.sh) -lt 3" },
  ];
  project.write({ "c.sh": "echo 1 # fault\n" });
  Object.assign(project.roles, {
    prover: planning(prints("c.sh", 1), [], probes),
    [JUDGE]: byTurn(objecting(), approving),
  });
  await project.proveWork();
  project.write({ "c.sh": "echo 1\n" });
  const { run } = await project.proveWork();
  const later = await project.task(
    { "c.sh": "\n\n\necho 1 # fault\n", "d.sh": "echo 2\n" },
    { plan: prints("d.sh", 2) },
  );
  expect(faultsOf(later)).toEqual([`${run.id}/PROBE-1`]);
});

it("does not blame a task for what another's checks left in their shared copy", async () => {
  const project = await branchProject();
  for (const name of ["c", "d"]) {
    await project.committedTask(
      { [`${name}.sh`]: "echo x >> log; grep -c x log\n" },
      { plan: prints(`${name}.sh`, 1) },
    );
  }
  expect((await project.task({ "a.md": "more\n" })).status).toBe("COMPLETE");
});

it("does not replay a task that a later one found merged", async () => {
  const project = await branchProject({ branch: "main", files: { "c.sh": "echo 0\n" } });
  project.git("branch", "released");
  for (const total of [1, 2]) {
    project.git("checkout", "-qb", `total-${total}`);
    await project.committedTask({ "c.sh": `echo ${total}\n` }, { plan: prints("c.sh", total) });
    project.git("checkout", "-q", "main");
    project.git("merge", "-q", "--no-ff", "--no-edit", `total-${total}`);
  }
  for (const [base, cwd] of [
    ["released", project.root],
    ["origin/released", project.freshClone()],
  ]) {
    expectExit(await project.crucible(["verify", "--base", base, "--replay"], { cwd }), 0, "1 of 1 check passed");
  }
});
