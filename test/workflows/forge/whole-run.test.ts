import { expect, it } from "vitest";
import { forgeProject, WRONG } from "../../support/forge.ts";

it("completes sound work in fourteen agent calls, and the result verifies", async () => {
  const project = forgeProject();
  const forged = await project.forge();
  expect(forged.all).toContain("COMPLETE  2 of 2 criteria passed, 14 agent calls");
  expect(forged.exitCode).toBe(0);
  expect(project.agent.calls()).toBe(14);
  expect((await project.crucible(["verify"])).exitCode).toBe(0);
});

it("refuses a wrong change before any reviewer is paid", async () => {
  const project = forgeProject();
  const forged = await project.forge("--exec", WRONG);
  expect(forged.exitCode).toBe(2);
  expect(forged.stdout).toContain('It says goodbye: expected stdout to match /^goodbye/, got "farewell world\\n"');
  expect(project.agent.calls("reviewer")).toBe(0);
  expect((await project.crucible(["verify"])).exitCode).toBe(2);
});

it("names a command that works when nobody can execute a fix", async () => {
  const project = forgeProject({ config: { agents: { executor: "builtin" } } });
  project.write({ "greet.sh": 'echo farewell "$1"\n' });
  expect((await project.forge("--base", "HEAD")).stdout).toMatch(/REFUSED[^]*Next: crucible prove$/);
  project.write({ "greet.sh": 'echo goodbye "$1"\n' });
  expect((await project.crucible(["prove"])).exitCode).toBe(0);
});

it("plans with no executor, and says how to go on once the user has done the work", async () => {
  const project = forgeProject({ config: { agents: { executor: "builtin" } } });
  expect((await project.crucible(["planning", "Say goodbye", "--yes"])).exitCode).toBe(0);
  const halted = await project.crucible(["resume"]);
  expect([halted.exitCode, halted.stdout]).toEqual([3, expect.stringContaining("`crucible resume --exec true`")]);
  project.write({ "greet.sh": 'echo goodbye "$1"\n' });
  expect((await project.crucible(["resume", "--exec", "true"])).exitCode).toBe(0);
});
