import { rmSync } from "node:fs";
import { join } from "node:path";
import { setImmediate } from "node:timers/promises";
import { execa } from "execa";
import { describe, expect, it, vi } from "vitest";
import { findSandbox } from "../../src/checks/find-sandbox.ts";
import { openProject } from "../../src/project/project.ts";
import { checkoutFile } from "../../src/session/session-files.ts";
import { joinSession } from "../../src/session/turns.ts";
import { CRITERIA, inTurn, planText, say, TASK } from "../support/forge.ts";
import { writeFiles } from "../support/project.ts";
import { activeProject, FAREWELL, GOODBYE, sessionIn, startedSession } from "./claude-code/host.ts";

const SILENT = { exitCode: 0, said: "" };
const COMPLETE = { toUser: expect.stringContaining("Crucible: COMPLETE"), toAgent: undefined };
const SENT_BACK = { exitCode: 0, toAgent: expect.stringContaining("It says goodbye") };
const notComplete = (why) => ({
  toAgent: undefined,
  toUser: expect.stringMatching(new RegExp(`not complete.*${why}`, "s")),
});
const NO_PROVER = { agents: { prover: "builtin" } };
const PROVER = say({ summary: "Two criteria", plan: planText(), probes: [] });

async function after(files, options = {}, env = {}) {
  const project = activeProject(options);
  const session = sessionIn(project, { env });
  await session.type(TASK);
  await session.write(files);
  return { project, session };
}

it("proves the turn's work in two calls, and shows the user the claims", async () => {
  const { project, session } = await after(GOODBYE);
  expect(await session.stop()).toMatchObject({ ...COMPLETE, toUser: expect.stringContaining("✓ It says goodbye") });
  expect([project.agent.calls(), project.report().task]).toEqual([2, TASK]);
  await session.type("What did you do?");
  expect(await session.stop()).toMatchObject(SILENT);
});

it("does not wait for a subagent that fills a role, whose end wakes nobody", async () => {
  const { session } = await after(GOODBYE);
  const task = { id: "a1", type: "subagent", status: "running" };
  expect(await session.stop({ background_tasks: [{ ...task, agent_type: "Explore" }] })).toMatchObject(SILENT);
  const seat = { ...task, agent_type: "crucible:seat-prover-1" };
  expect(await session.stop({ background_tasks: [seat] })).toMatchObject(COMPLETE);
});

it("proves a turn that wrote while a slow hook was still joining its session", async () => {
  const { project, session } = await after(GOODBYE);
  const opened = await openProject(project.root);
  const file = checkoutFile(".");
  const stored = project.read(file);
  rmSync(join(project.root, file));
  const hostSession = { id: session.id, host: "claude", pid: process.pid, isInteractive: true } as const;
  const joining = joinSession(opened, { ...hostSession, origin: "cli", isSuccessor: false });
  // It has found no record, and waits for git.
  await setImmediate();
  project.write({ [file]: stored });
  await joining;
  expect(await session.stop()).toMatchObject(COMPLETE);
  expect(project.report().task).toBe(TASK);
});

describe("a refusal", () => {
  it("goes to the agent, and the mended work costs only the judge", async () => {
    const { project, session } = await after(FAREWELL);
    expect(await session.stop()).toMatchObject(SENT_BACK);
    await session.write(GOODBYE);
    expect(await session.stop()).toMatchObject(COMPLETE);
    expect(project.agent.calls()).toBe(2);
  });

  it("goes to the agent three times at most", async () => {
    const { project, session } = await after(FAREWELL);
    for (const word of ["one", "two", "three"]) {
      expect(await session.stop()).toMatchObject(SENT_BACK);
      project.write({ "greet.sh": `echo ${word} "$1"\n` });
    }
    expect(await session.stop()).toMatchObject(notComplete("REFUSED"));
  });

  it("holds no turn twice, and is taken in by the next request's proof", async () => {
    const { project, session } = await after(FAREWELL);
    await session.stop();
    expect(await session.stop()).toMatchObject(notComplete("REFUSED"));
    await session.type("Write down who maintains the shop");
    await session.write({ "notes.md": "Nobody yet.\n" });
    expect(await session.stop()).toMatchObject(SENT_BACK);
    await session.write(GOODBYE);
    expect(await session.stop()).toMatchObject(COMPLETE);
    expect(project.report().task).toMatch(new RegExp(`^${TASK}.*Write down who`, "s"));
    expect(project.report().task.split(TASK)).toHaveLength(2);
    expect((await project.crucible(["verify"])).exitCode).toBe(0);
  });

  it("is not tried again for a turn that changes nothing, until the user types /crucible:prove", async () => {
    const { project, session } = await after(FAREWELL);
    await session.stop();
    await session.stop();
    await session.type("That is intended");
    await session.write();
    expect(await session.stop()).toMatchObject(notComplete("REFUSED"));
    expect(project.agent.calls()).toBe(1);
    await session.type("/crucible:prove");
    expect(project.agent.brief("prover", 2)).toContain("That is intended");
  });

  it("that the agent got from a command of its own still holds its turn once, at no call", async () => {
    const { project, session } = await after(FAREWELL);
    expect((await session.crucible("prove")).exitCode).toBe(2);
    expect(await session.stop()).toMatchObject(SENT_BACK);
    expect(await session.stop()).toMatchObject(notComplete("REFUSED"));
    expect(project.agent.calls()).toBe(1);
  });

  it("needs no proof to be undone", async () => {
    const { project, session } = await after(FAREWELL);
    await session.stop();
    await session.type("Put the first greeting back, please");
    await session.write({ "greet.sh": 'echo hello "$1"\n' });
    expect([(await session.stop()).said, project.runs().length]).toEqual(["", 1]);
  });
});

it("gives the prover what was said before a bare go-ahead, with the agent's reply", async () => {
  const project = activeProject();
  const session = sessionIn(project);
  await session.type("How would you see visitors off?");
  await session.stop({ last_assistant_message: "With a goodbye." });
  await session.type("Sounds good, please implement the approach that you described");
  await session.write(GOODBYE);
  await session.stop();
  expect(project.agent.brief("prover")).toMatch(/see visitors off.*With a goodbye/s);
});

describe("a message typed during a turn", () => {
  it("joins its task if a command was still running", async () => {
    const { project, session } = await after({});
    await session.type("and keep it small");
    project.write(GOODBYE);
    expect(await session.stop()).toMatchObject(COMPLETE);
    expect(project.report().task).toContain("keep it small");
  });

  it("belongs to the next turn if it is still queued", async () => {
    const { project, session } = await after(GOODBYE);
    await session.type("Next write the notes");
    await session.stop();
    expect(project.report().task).toBe(TASK);
    await session.write({ "notes.md": "Nobody yet.\n" });
    await session.stop();
    expect(project.report().task).toMatch(/^Next write the notes/);
  });
});

it("asks no proof of taking a proved change back, whatever the user has edited since", async () => {
  const { project, session } = await after(GOODBYE);
  await session.stop();
  project.write({ "mine.md": "The user's\n" });
  await session.type("Take it out again");
  await session.write({ "greet.sh": 'echo hello "$1"\n' });
  expect([(await session.stop()).said, project.agent.calls()]).toEqual(["", 2]);
});

it("has the next attended session prove what a killed one left, and holds nobody for it", async () => {
  const host = execa("sleep", ["100"], { reject: false });
  const { project } = await after(FAREWELL, {}, { CLAUDE_PID: String(host.pid) });
  host.kill("SIGKILL");
  await host;
  const unattended = await startedSession(project, { env: { CLAUDE_CODE_SESSION_ATTENDED: "0" } });
  expect(await unattended.stop()).toMatchObject(SILENT);
  const next = sessionIn(project);
  expect((await next.start()).toUser).toContain("An earlier session left work");
  await next.type("Good morning");
  expect(await next.stop()).toMatchObject(notComplete("REFUSED"));
  expect(project.report().task).toContain(TASK);
});

describe("next --ask", () => {
  const ask = (session) => session.before("Bash", { command: "crucible next --ask" });

  it("ends the turn at no cost, and the answer joins the task", async () => {
    const { project, session } = await after(GOODBYE);
    expect((await ask(session)).permissionDecision).toBe("allow");
    expect(await session.stop({ last_assistant_message: "I did well.\n\nKeep the name?" })).toMatchObject(
      notComplete("question"),
    );
    expect(project.agent.calls()).toBe(0);
    await session.type("Keep the name as the caller gave it");
    expect(await session.stop()).toMatchObject(COMPLETE);
    expect(project.report().task).toMatch(/asked:\nKeep the name\?\n\nThe user answered:\nKeep the name as/);
  });

  it("changes nothing where nobody can answer", async () => {
    const { session } = await after(FAREWELL, {}, { CLAUDE_CODE_SESSION_ATTENDED: "0" });
    await ask(session);
    expect(await session.stop()).toMatchObject(SENT_BACK);
  });
});

it("takes the task along into a worktree", async () => {
  const { project, session } = await after({});
  session.cwd = join(project.outside, "worktree");
  project.git("worktree", "add", "-q", session.cwd);
  await session.write();
  writeFiles(session.cwd, GOODBYE);
  expect(await session.stop()).toMatchObject(COMPLETE);
  expect(project.agent.brief("prover")).toContain(TASK);
});

it("builds the task from all that the user said in the turn", async () => {
  const project = activeProject();
  const session = sessionIn(project);
  const used = (tool_name, tool_response) => session.fire("PostToolUse", { tool_name, tool_input: {}, tool_response });
  await session.type("Part on friendlier terms");
  await session.type("Use plain words");
  await used("AskUserQuestion", { answers: { "In which language?": "English" } });
  await used("ExitPlanMode", { plan: "1. Change the word" });
  await session.write(GOODBYE);
  expect(await session.stop()).toMatchObject(COMPLETE);
  expect(project.report().task).toMatch(/terms.*plain words.*which language\?.*English.*this plan:\n1\. Change/s);
});

it("halts for a role that is out of quota, and does not order it again", async () => {
  const { project, session } = await after(GOODBYE, { roles: { prover: "echo 'usage limit reached' >&2; exit 1" } });
  expect(await session.stop()).toMatchObject(notComplete("out of quota"));
  await session.type("What now?");
  expect(await session.stop()).toMatchObject(notComplete("/crucible:prove"));
  expect(project.agent.calls()).toBe(1);
});

it("halts the run when the host kills the hook, and /crucible:prove goes on with it", async () => {
  const { project, session } = await after(GOODBYE, { roles: { prover: inTurn("sleep 100", PROVER) } });
  const hook = session.stopping();
  await vi.waitFor(() => expect(project.agent.calls()).toBe(1), { timeout: 60_000 });
  hook.kill("SIGKILL");
  await vi.waitFor(() => expect(() => project.read(".crucible/state/holder.json")).toThrow(), { timeout: 60_000 });
  expect(project.report().halt).toEqual(["Interrupted."]);
  expect(await session.type("/crucible:prove")).toMatchObject(COMPLETE);
  expect(project.runs()).toHaveLength(1);
});

it("runs nothing that a cloned config names until the user accepts it", async () => {
  const { project, session } = await after(GOODBYE, { isAccepted: false });
  expect(await session.stop()).toMatchObject(notComplete("cmd:sh.*/crucible:config accept"));
  expect((await session.type("/crucible:review")).toUser).toContain("/crucible:config accept");
  expect(project.agent.calls()).toBe(0);
  await session.type("/crucible:config accept");
  expect(await session.type("/crucible:prove")).toMatchObject(COMPLETE);
});

it("does not open the network to a cloned config's prepare", async ({ skip }) => {
  if ((await findSandbox()).kind === "none") skip("There is no sandbox here.");
  const prover = say({ summary: "Two criteria", plan: planText(`network: true\n${CRITERIA}`), probes: [] });
  const project = activeProject({ roles: { prover } });
  project.configure({ agents: { executor: "claude" }, prepare: "echo pulled" });
  project.commit("Add prepare");
  project.write(GOODBYE);
  const session = sessionIn(project, { env: { CRUCIBLE_SANDBOX: "" } });
  expect(await session.type(`/crucible:prove ${TASK} --yes`)).toMatchObject(notComplete("prepare: echo pulled"));
});

it.each([false, true])(
  "is not loosened by a config that the agent wrote unseen (the user then types: %s)",
  async (types) => {
    const { project, session } = await after(FAREWELL);
    project.configure({ enforce: "push" });
    if (types) await session.type("Be quick about it");
    expect(await session.stop()).toMatchObject(notComplete("config.json was changed"));
    expect(project.runs()).toEqual([]);
  },
);

it("follows a setting that the user changes from a terminal in the middle of a turn", async () => {
  const { project, session } = await after(FAREWELL);
  await project.crucible(["config", "set", "enforce", "push"]);
  expect(await session.stop()).toMatchObject(SILENT);
});

it("holds once where no prover is cast, and each of the ways out works", async () => {
  const { project, session } = await after(GOODBYE, NO_PROVER);
  for (const env of [{ CRUCIBLE_DISABLE: "1" }, { CRUCIBLE_ROLE: "executor" }]) {
    expect(await sessionIn(project, { id: session.id, env }).stop()).toMatchObject(SILENT);
  }
  expect(await session.stop({ background_tasks: [{ type: "subagent", status: "running" }] })).toMatchObject(SILENT);
  await session.type("/crucible:disable");
  expect(await session.stop()).toMatchObject(SILENT);
  expect((await session.type("/crucible:enable")).toUser).toContain("Crucible is on");
  expect(await session.stop()).toMatchObject({
    exitCode: 2,
    toAgent: expect.stringMatching(/no run proves.*CRUCIBLE_DISABLE/s),
  });
  expect(await session.stop()).toMatchObject(notComplete("no run proves"));
  rmSync(join(project.root, ".crucible/active"));
  expect(await session.stop()).toMatchObject(SILENT);
});

it("warns in one line where no gate was ever made", async () => {
  const project = activeProject();
  rmSync(join(project.root, "evidence/completion-gate"), { recursive: true });
  const session = await startedSession(project);
  await session.write(GOODBYE);
  expect((await session.stop()).toUser).toMatch(/^.*completion-gate.*$/);
});

it("still judges a turn that removed the gate's folder", async () => {
  const { project, session } = await after(GOODBYE, NO_PROVER);
  rmSync(join(project.root, "evidence/completion-gate"), { recursive: true });
  expect(await session.stop()).toMatchObject({ exitCode: 2, toAgent: expect.stringContaining("no run proves") });
});

it("does not pass on a proof that began after some of the session's work", async () => {
  const { project, session } = await after(FAREWELL);
  project.commit();
  project.write({ "notes.md": "A note\n" });
  expect((await project.crucible(["prove", "Add a note", "--yes"])).exitCode).toBe(0);
  expect(await session.stop()).toMatchObject(SENT_BACK);
});

it("holds new work to the new request when the agent resumes an earlier task", async () => {
  const { project, session } = await after(GOODBYE);
  await session.stop();
  await session.type("Write down who maintains the shop");
  await session.write({ "notes.md": "Nobody yet.\n" });
  await session.crucible("resume");
  expect(project.report().task).toMatch(/^Write down who maintains the shop/);
});

it("does not judge the edits of another session that is in the middle of its turn", async () => {
  const { project, session: first } = await after(FAREWELL);
  const second = sessionIn(project, { env: { CLAUDE_PID: String(process.ppid) } });
  await second.type("Run the build");
  await second.write();
  project.write(GOODBYE);
  expect(await second.stop()).toMatchObject(notComplete(`${first.id}.*still at work`));
  expect(await first.stop()).toMatchObject(COMPLETE);
  expect(project.report().task).toMatch(new RegExp(`Run the build.*${TASK}`, "s"));
});

it("does not pass a proof that the agent ran and then damaged", async () => {
  const { project, session } = await after(GOODBYE);
  expect((await session.crucible("next")).stdout).toContain("COMPLETE");
  const [damaged] = project.runs();
  project.write({ [`evidence/validation-artifacts/${damaged}/MSC-1.txt`]: "edited" });
  await session.stop();
  expect(project.report().runId).not.toBe(damaged);
});

it("passes work that a terminal proved, though the user's own edit was in the file before", async () => {
  const project = activeProject();
  project.write({ "greet.sh": 'echo hi "$1"\n' });
  const session = await startedSession(project);
  await session.write(GOODBYE);
  expect((await project.crucible(["prove", TASK, "--yes"])).exitCode).toBe(0);
  expect(await session.stop()).toMatchObject(SILENT);
});

it("holds once when the gate cannot run, and traps nobody", async () => {
  const { project, session } = await after(GOODBYE);
  project.write({ ".crucible/config.json": "{ tests: " });
  expect(await session.stop()).toMatchObject({
    exitCode: 2,
    toAgent: expect.stringContaining("config.json cannot be used"),
  });
  expect(await session.stop()).toMatchObject(notComplete("could not run"));
  const asking = await startedSession(project);
  expect(await asking.before("Bash", { command: "ls" })).toMatchObject(SILENT);
  expect(await asking.stop()).toMatchObject(SILENT);
  expect((await asking.type("/crucible:disable")).toUser).toContain("Crucible is off");
});
