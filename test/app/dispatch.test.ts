import { expect, it } from "vitest";
import { expectExit, forgeProject, TASK } from "../support/forge.ts";

const prove = (project, ...args) => project.crucible(["prove", ...args, "--yes"]);

it("says that there is nothing to prove, and starts no run", async () => {
  const project = forgeProject();
  expectExit(await prove(project, TASK), 1, "nothing to prove");
  expect(project.runs()).toEqual([]);
});

it("takes a bare prove after a refusal for the next attempt, and after its verdict for nothing new", async () => {
  const project = forgeProject();
  project.write({ "greet.sh": 'echo farewell "$1"\n' });
  expectExit(await prove(project, TASK), 2);
  project.write({ "greet.sh": 'echo goodbye "$1"\n' });
  expect(JSON.parse((await prove(project, "--json")).stdout)).toMatchObject({
    overall: "COMPLETE",
    task: TASK,
    attempt: 2,
  });
  expectExit(await prove(project), 0, "Nothing has changed");
  expect(project.agent.calls()).toBe(2);
});

it("keeps the budget's warning in a trial", async () => {
  const result = await forgeProject().crucible(["trial", "one", TASK, "--yes", "--quick", "--budget-usd", "5"]);
  expectExit(result, 0, "The budget does not count", "robust-trials/trial-01");
});
