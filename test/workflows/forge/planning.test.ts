import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { alsoRunning, CRITERIA, expectExit, forgeProject, inTurn, planText, say, TASK } from "../../support/forge.ts";

const planned = (frontMatter) => say({ plan: planText(frontMatter) });
const MISSPELT = planned(CRITERIA.replace("expect:", "expcet:"));
const ALREADY_TRUE = planned(CRITERIA.replace("^goodbye", "^hello"));

it("shows its plan first, runs none of it before consent, and goes on after approve", async () => {
  const project = forgeProject({ roles: { planner: planned(alsoRunning("echo marker")) } });
  const hasRun = () => existsSync(join(project.root, "evidence/validation-artifacts"));
  const shown = ["echo marker", "11 agent calls lie ahead", "Next: crucible approve"];
  expectExit(await project.crucible(["forge", TASK]), 3, ...shown);
  expectExit(await project.crucible(["resume"]), 3, "Next: crucible approve");
  expect(hasRun()).toBe(false);

  expectExit(await project.crucible(["approve"]), 0);
  expect(hasRun()).toBe(true);
  expect(project.agent.calls()).toBe(14);
  expectExit(await project.crucible(["approve"]), 1, "not waiting for consent");
});

it("lets no mask over a password hide a command that it shows for consent", async () => {
  const project = forgeProject({ roles: { planner: planned(alsoRunning("API_KEY=Xk29fjq8Lm4|./hidden.sh")) } });
  expectExit(await project.crucible(["forge", TASK]), 3, "|./hidden.sh");
});

it("sends a plan back with its lint errors, then with its baseline, and takes the third", async () => {
  const project = forgeProject({ roles: { planner: inTurn(MISSPELT, ALREADY_TRUE, planned(CRITERIA)) } });
  expectExit(await project.forge(), 0);
  expect(project.agent.brief("planner", 2)).toContain("expcet");
  expect(project.agent.brief("planner", 3)).toContain("passes before the change");
  expect(project.agent.brief("planner", 3)).toContain("hello world");
  expectExit(await project.crucible(["verify"]), 0);
});

it.each([
  ["lint", MISSPELT, "at planning"],
  ["baseline", ALREADY_TRUE, "at plan-review"],
])("refuses a plan that fails its %s after two corrections", async (_, planner, where) => {
  const project = forgeProject({ roles: { planner } });
  expectExit(await project.forge(), 2, where);
  expect([project.agent.calls("planner"), project.agent.calls("oracle")]).toEqual([3, 0]);
});
