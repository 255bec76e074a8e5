import { rmSync } from "node:fs";
import { expect, it } from "vitest";
import { currentRun } from "../../src/evidence/current-run.ts";
import { branchProject } from "../gate/branch/support.ts";

const current = ({ project }) => currentRun(project)?.id;

it("leaves a refused run with the branch that holds its work", async () => {
  const project = await branchProject({ branch: "main" });
  const ofTrunk = await project.committedTask({ "a.md": "one\n" });
  project.git("checkout", "-qb", "topic");
  const refused = await project.committedTask({ "b.md": "two\n" }, { refuse: true });
  project.git("checkout", "-qb", "other", "main");
  expect(current(project)).toBe(ofTrunk.run.id);
  project.git("checkout", "-qb", "further", "topic");
  expect(current(project)).toBe(refused.run.id);
});

it("takes a refused run along to a branch that is made for its uncommitted work", async () => {
  const project = await branchProject({ branch: "main" });
  const { run } = await project.task({ "a.md": "one\n" }, { refuse: true });
  project.git("checkout", "-qb", "topic");
  expect(current(project)).toBe(run.id);
});

it("passes over a completed run whose work and proof were committed elsewhere", async () => {
  const project = await branchProject({ branch: "main" });
  await project.task({ "a.md": "one\n" });
  project.git("checkout", "-qb", "topic");
  project.commit();
  project.git("checkout", "-q", "main");
  expect(current(project)).toBeUndefined();
});

it("does not go back to a refusal once the branch's later task has reached the trunk", async () => {
  const project = await branchProject();
  await project.task({ "a.md": "one\n" }, { refuse: true });
  project.git("checkout", "-q", "a.md");
  const { run } = await project.committedTask({ "b.md": "two\n" });
  project.git("branch", "-f", "main");
  expect(current(project)).toBe(run.id);
});

it("needs neither the proof nor the kept trees where the local evidence is whole", async () => {
  const project = await branchProject();
  const { run } = await project.task({ "a.md": "one\n" });
  for (const path of [`evidence/proofs/${run.id}.proof`, ".crucible/state"])
    rmSync(project.at(path), { recursive: true });
  expect((await project.verify()).status).toBe("COMPLETE");
});

it("passes over the refused run of a branch that was deleted with its work", async () => {
  const project = await branchProject();
  await project.committedTask({ "a.md": "one\n" }, { refuse: true });
  project.git("checkout", "-q", "main");
  project.git("branch", "-qD", "topic");
  expect(current(project)).toBeUndefined();
});

it("keeps the refused run of a branch that was renamed, though its work has been edited", async () => {
  const project = await branchProject();
  const { run } = await project.task({ "a.md": "one\n" }, { refuse: true });
  project.git("branch", "-m", "renamed");
  project.write({ "a.md": "two\n" });
  expect(current(project)).toBe(run.id);
});
