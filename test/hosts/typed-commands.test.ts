import { expect, it } from "vitest";
import { TASK } from "../support/forge.ts";
import { activeProject, FAREWELL, GOODBYE, sessionIn } from "./claude-code/host.ts";

/** A session that has been handed the approved plan. */
async function forging(command = `/crucible:forge ${TASK} --yes`) {
  const project = activeProject();
  const session = sessionIn(project);
  return { project, session, typed: await session.type(command) };
}

it("shows a forge's commands, hands the session the plan once the user approves, and finishes at Stop", async () => {
  const { project, session, typed } = await forging(`/crucible:forge ${TASK}`);
  expect(typed).toMatchObject({
    toAgent: undefined,
    toUser: expect.stringMatching(/waits for your approval.*sh greet.sh world.*\/crucible:approve/s),
  });
  expect(await session.before("Bash", { command: "crucible approve" })).toMatchObject({
    permissionDecision: "ask",
    toAgent: expect.stringContaining("sh greet.sh world"),
  });
  expect((await session.type("/crucible:approve")).toAgent).toContain("Edit the code.");
  await session.write(GOODBYE);
  expect((await session.stop()).toUser).toContain("Crucible: COMPLETE");
  expect(project.agent.calls()).toBe(13);
});

it("halts when the agent says that the plan cannot be carried out", async () => {
  const { session } = await forging();
  expect((await session.crucible("next", "--cannot", "The key is missing")).exitCode).toBe(3);
  expect(await session.stop()).toMatchObject({
    toAgent: undefined,
    toUser: expect.stringContaining("The key is missing"),
  });
});

it("does not take a plan for carried out when the user interrupts to ask something", async () => {
  const { project, session } = await forging();
  await session.type("How long will it take?");
  expect((await session.stop()).toAgent).toBeUndefined();
  expect(project.report().overall).toBe("IN_PROGRESS");
});

it("keeps an autopilot to the attempts that the user gave it", async () => {
  const { session } = await forging(`/crucible:autopilot --max-attempts 2 --yes ${TASK}`);
  await session.write(FAREWELL);
  expect((await session.stop()).toAgent).toContain("Carry this out");
  await session.write({ "greet.sh": "echo two\n" });
  expect(await session.stop()).toMatchObject({ toAgent: undefined, toUser: expect.stringContaining("the limit of 2") });
});

it("stops after the phase that was asked for, and abandons for the user", async () => {
  const { project, session, typed } = await forging(`/crucible:planning ${TASK}`);
  expect(typed.toUser).toContain("To go on: /crucible:resume");
  expect((await session.stop()).toAgent).toBeUndefined();
  expect([project.agent.calls("planner"), project.agent.calls("oracle")]).toEqual([1, 0]);
  await session.write(GOODBYE);
  expect((await session.type("/crucible:abandon")).toUser).toContain("is abandoned");
  expect((await session.stop()).said).toBe("");
});

it("names the live session that holds a forge, and lets the user take it over", async () => {
  const { project, session: first } = await forging();
  const second = sessionIn(project);
  await second.type("Another task");
  expect((await second.stop()).said).toBe("");
  await second.write({ "other.sh": "" });
  expect((await second.stop()).toUser).toContain(first.id);
  for (const attempt of [() => second.crucible("resume"), () => second.crucible("abandon"), project.forge]) {
    expect((await attempt()).stderr).toContain(`session ${first.id}`);
  }
  expect((await second.type("/crucible:resume")).toAgent).toContain("Carry this out");
});

it("goes on with a forge after /clear", async () => {
  const { project, session } = await forging();
  await session.write(GOODBYE);
  await session.fire("SessionEnd", { reason: "clear" });
  const cleared = sessionIn(project);
  await cleared.fire("SessionStart", { source: "clear" });
  await cleared.type("Go on");
  expect((await cleared.stop()).toUser).toContain("Crucible: COMPLETE");
});

it("lets turns end freely under /crucible:pause, and proves them all at /crucible:prove", async () => {
  const { project, session } = await forging("/crucible:pause");
  for (const [prompt, files] of [
    [TASK, FAREWELL],
    ["Where can I get lunch around here?", {}],
    ["Use the plain word", GOODBYE],
  ] as const) {
    await session.type(prompt);
    await session.write(files);
    expect((await session.stop()).said).toBe("");
  }
  expect((await session.type("/crucible:prove")).toUser).toContain("Crucible: COMPLETE");
  expect(project.report().task).toMatch(new RegExp(`^${TASK}.*Use the plain word`, "s"));
  await session.type("Now break it");
  await session.write(FAREWELL);
  expect((await session.stop()).toAgent).toContain("REFUSED");
});

it("counts a setting that the user types as the user's own change", async () => {
  const { session } = await forging("/crucible:config set tests allow");
  expect((await session.before("Write", { file_path: "a.test.js", content: "" })).said).toBe("");
  expect((await session.stop()).said).toBe("");
});

it("holds an agent's own prove to the user's words and the session's mark", async () => {
  const { project, session } = await forging(TASK);
  await session.write(FAREWELL);
  project.commit();
  expect((await session.crucible("prove", "Say anything", "--base", "HEAD")).exitCode).toBe(2);
  expect(project.report().task).toBe(TASK);
});
