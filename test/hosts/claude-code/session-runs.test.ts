import { Flags } from "@oclif/core";
import fc from "fast-check";
import { expect, it } from "vitest";
import { argvOf } from "../../../src/commands/support/session-request.ts";
import { TASK } from "../../support/forge.ts";
import { activeProject, GOODBYE, rolesIn, startedSession } from "./host.ts";
import { replyOf } from "./model.ts";

/** A session whose run waits for its planner, or with a plan that is approved, for its own work. */
async function forging(options = {}, command = `/crucible:forge ${TASK} --yes`) {
  const project = activeProject(options);
  const session = await startedSession(project);
  await session.type(command);
  return { project, session, printed: (await session.next()).stdout };
}

it("gives a role the engine's brief, keeps the parent away from it, and takes its first reply once", async () => {
  const { project, session, printed } = await forging({ subagents: ["planner"] });
  expect(rolesIn(printed)).toEqual(["planner"]);
  expect((await session.dispatch("reviewer-a")).permissionDecisionReason).toContain("no order");

  const planner = await session.dispatch("planner", {
    prompt: "Go easy",
    name: "pal",
    effort: "low",
    isolation: "worktree",
  });
  expect(Object.keys(planner.updatedInput)).toEqual(["subagent_type", "description", "prompt"]);
  expect(planner.updatedInput.prompt).toContain(TASK);
  expect((await session.dispatch("planner")).permissionDecisionReason).toContain("at work already");
  expect((await session.before("SendMessage", { to: planner.id })).permissionDecision).toBe("deny");
  expect((await session.before("TaskStop", { task_id: planner.id })).permissionDecision).toBe("deny");
  expect((await session.before("SendMessage", { to: "someone-else" })).said).toBe("");
  const transcript = { file_path: `${project.home}/.claude/projects/p/${session.id}.jsonl` };
  expect((await session.before("Read", transcript, { agent_id: planner.id })).permissionDecision).toBe("deny");
  expect((await session.before("Read", transcript, { agent_id: "another" })).said).toBe("");

  const stranger = {
    agent_id: "a0",
    agent_type: "crucible:planner",
    last_assistant_message: JSON.stringify(replyOf("planner", "")),
  };
  await session.fire("SubagentStop", stranger);
  expect((await session.next()).stdout).toContain("at work");
  await planner.reply("Not JSON");
  await planner.reply();
  expect(rolesIn((await session.next()).stdout)).toEqual(["planner"]);
  const again = await session.dispatch("planner");
  expect(again.updatedInput.prompt).toContain("holds no JSON object");
  await again.reply("Still not JSON");
  expect((await session.next()).exitCode).toBe(3);
});

it("repeats a dispatch that died, and a terminal goes on from the reply without asking again", async () => {
  const { project, session } = await forging({ subagents: ["planner"] }, `/crucible:forge ${TASK}`);
  await session.dispatch("planner");
  expect((await session.stop()).exitCode).toBe(2);
  await (await session.dispatch("planner")).reply();
  // No claude program is on this PATH.
  const resumed = await project.crucible(["resume"]);
  expect(resumed.stdout).toContain("Next: crucible approve");
  expect((await session.stop()).said).toBe("");
  expect((await session.next()).stderr).toContain("taken over");
  await session.type("/crucible:resume --yes");
  expect((await session.next()).stdout).toContain("Carry it out yourself");
});

it("halts when the plan cannot be carried out, remediates a refusal, and notices an edit made during review", async () => {
  const { project, session, printed } = await forging({ subagents: ["reviewer-a"] });
  expect(printed).toContain("Edit the code.");
  const halted = await session.next("--cannot", "The key is missing");
  expect([halted.exitCode, halted.stdout]).toEqual([3, expect.stringContaining("cannot be done: The key is missing")]);
  expect((await session.next()).stdout).toContain("Carry it out yourself");
  await session.write({ "greet.sh": "echo farewell\n" });
  expect((await session.next()).exitCode).toBe(2);
  expect((await session.stop()).stderr).toContain("MSC-1: expected stdout");

  expect((await session.next()).stdout).toContain("This is a retry");
  await session.write(GOODBYE);
  await session.next();
  await (await session.dispatch("reviewer-a")).reply();
  await session.write({ "sneaked.sh": "" });
  expect(rolesIn((await session.next()).stdout)).toEqual(["reviewer-a"]);
  const reviewer = await session.dispatch("reviewer-a");
  expect(reviewer.updatedInput.prompt).toContain("sneaked.sh");
  await reviewer.reply();
  expect((await session.next()).stdout).toContain("COMPLETE");
  expect(project.runs()).toHaveLength(3);
});

it("keeps an autopilot to the attempts that the user gave it", async () => {
  const { session } = await forging({}, `/crucible:autopilot --max-attempts 2 --yes ${TASK}`);
  await session.write({ "greet.sh": "echo one\n" });
  expect((await session.next()).stdout).toContain("This is a retry");
  await session.write({ "greet.sh": "echo two\n" });
  expect((await session.next()).stdout).toContain("the limit of 2 was reached");
  expect((await session.stop()).output.systemMessage).toContain("not complete");
});

it("stops after the phase that was asked for, and abandons for the user", async () => {
  const { project, session, printed } = await forging({}, `/crucible:planning ${TASK}`);
  expect(printed).toContain("Next: /crucible:resume");
  expect([project.agent.calls("planner"), project.agent.calls("oracle")]).toEqual([1, 0]);
  expect((await session.stop()).exitCode).toBe(0);
  await session.write(GOODBYE);
  expect((await session.type("/crucible:abandon")).stopReason).toContain("is abandoned");
  expect((await session.stop()).said).toBe("");
  expect((await session.next()).stdout).toContain("Nothing to prove");
});

it("counts an agent's own forge from the mark, and a setting that the user types as the user's", async () => {
  const project = activeProject();
  const session = await startedSession(project);
  await session.write();
  await session.stop();
  await session.type("/crucible:config set tests allow");
  expect((await session.before("Write", { file_path: "a.test.js", content: "" })).said).toBe("");
  expect((await session.stop()).said).toBe("");
  await session.write({ "earlier.sh": "" });
  project.commit();
  await session.crucible("forge", TASK, "--base", "HEAD");
  await session.crucible("approve");
  expect(project.read(`evidence/validation-artifacts/${project.runs()[0]}/changes.md`)).toContain("earlier.sh");
});

it("names the live session that holds a run, and frees the run when that session ends", async () => {
  const { project, session: first } = await forging({ subagents: ["planner"] });
  const second = await startedSession(project);
  expect((await second.stop()).said).toBe("");
  await second.type("Another task");
  await second.write({ "other.sh": "" });
  expect((await second.stop()).output.systemMessage).toContain(first.id);
  for (const attempt of [
    () => second.next(),
    () => second.crucible("resume"),
    () => second.crucible("abandon"),
    project.forge,
  ]) {
    expect((await attempt()).stderr).toContain(`session ${first.id}`);
  }
  await first.fire("SessionEnd");
  expect(rolesIn((await second.crucible("resume")).stdout)).toEqual(["planner"]);
  expect((await second.crucible("abandon")).exitCode).toBe(0);
});

const COMMAND = { flags: { yes: Flags.boolean({ char: "y" }), agent: Flags.string() } };

it.each([
  ["--yes Add a --yes flag --agent 'cmd:sh a.sh'", ["--yes", "--agent=cmd:sh a.sh", "--", "Add a --yes flag"]],
  ['"Support --yes" -y', ["-y", "--", "Support --yes"]],
  ["--verbose should be quieter", ["--", "--verbose should be quieter"]],
  ["--agent=codex", ["--agent=codex"]],
])("reads flags only around the task in %s", (typed, argv) => {
  expect(argvOf(typed, COMMAND)).toEqual(argv);
});

it("keeps any task between the flags as it was typed", () => {
  const keeps = (middle) => {
    expect(argvOf(`-y a${middle}z --agent x`, COMMAND).at(-1)).toBe(`a${middle}z`);
  };
  fc.assert(fc.property(fc.string({ unit: "grapheme" }), keeps), { seed: 1 });
});
