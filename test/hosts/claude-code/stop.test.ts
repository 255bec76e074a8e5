import { rmSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { TASK } from "../../support/forge.ts";
import { writeFiles } from "../../support/project.ts";
import { activeProject, GOODBYE, sessionIn, startedSession } from "./host.ts";

const SILENT = { exitCode: 0, said: "" };
const BLOCKED = { exitCode: 2, stderr: expect.stringContaining("not complete") };
const letGo = (why) => ({
  exitCode: 0,
  output: { systemMessage: expect.stringMatching(new RegExp(`not complete.*${why}`, "s")) },
});

async function withUnprovenWork(options = {}) {
  const project = activeProject(options);
  const session = await startedSession(project);
  await session.type(TASK);
  await session.write(GOODBYE);
  return { project, session };
}

it("blocks an unproven change with the next command and the four ways out, each of which works", async () => {
  const { project, session } = await withUnprovenWork();
  const { exitCode, stderr } = await session.stop();
  expect(exitCode).toBe(2);
  for (const part of [
    "crucible next",
    "/crucible:disable",
    "touch .crucible/disabled",
    "rm .crucible/active",
    "CRUCIBLE_DISABLE=1",
  ]) {
    expect(stderr).toContain(part);
  }
  for (const env of [{ CRUCIBLE_DISABLE: "1" }, { CRUCIBLE_ROLE: "executor" }]) {
    expect(await sessionIn(project, { id: session.id, env }).stop()).toMatchObject(SILENT);
  }
  expect((await session.type("/crucible:disable")).stopReason).toContain("Crucible is off");
  expect(project.read(".crucible/disabled")).toBe("");
  expect(await session.stop()).toMatchObject(SILENT);
  expect((await session.type("/crucible:forge x")).stopReason).toContain("/crucible:enable");
  expect((await session.type("/crucible:enable")).stopReason).toContain("Crucible is on");
  expect(await session.stop()).toMatchObject(BLOCKED);
  rmSync(join(project.root, ".crucible/active"));
  expect(await session.stop()).toMatchObject(SILENT);
});

it("warns in one line where no gate was ever made, and waits for a subagent but not for a shell", async () => {
  const { project, session } = await withUnprovenWork();
  const running = (type) => ({ background_tasks: [{ id: "a1", type, status: "running" }] });
  expect(await session.stop(running("subagent"))).toMatchObject(SILENT);
  expect(await session.stop(running("shell"))).toMatchObject(BLOCKED);
  rmSync(join(project.root, "evidence/completion-gate"), { recursive: true });
  expect(await session.stop()).toMatchObject({
    exitCode: 0,
    output: { systemMessage: expect.stringMatching(/^.*completion-gate.*$/) },
  });
});

it("lets go after two blocks, and blocks again only for a further change by the agent", async () => {
  const { project, session } = await withUnprovenWork();
  expect([(await session.stop()).exitCode, (await session.stop()).exitCode]).toEqual([2, 2]);
  expect(await session.stop()).toMatchObject(letGo("no run proves"));
  project.write({ "notes.md": "the user's" });
  await session.type("What does it do?");
  expect(await session.stop()).toMatchObject(letGo("no run proves"));
  await session.write({ "more.sh": "" });
  expect(await session.stop()).toMatchObject(BLOCKED);
});

it("only tells the user when just runs are enforced, until the session owns one", async () => {
  const { session } = await withUnprovenWork({ config: { enforce: "runs" }, subagents: ["planner"] });
  expect(await session.stop()).toMatchObject(letGo("no run proves"));
  await session.next();
  expect((await session.stop()).stderr).toContain("has no verdict yet");
});

it("ends the turn of a halted run until the tree moves, passes its verdict, and sees damage to its evidence", async () => {
  const { project, session } = await withUnprovenWork();
  expect((await session.next()).exitCode).toBe(3);
  await session.write({ "late.txt": "" });
  expect(await session.stop()).toMatchObject(BLOCKED);
  rmSync(join(project.root, "late.txt"));
  expect(await session.stop()).toMatchObject(letGo("/crucible:approve"));
  expect(await session.before("Bash", { command: "crucible approve" })).toMatchObject({
    permissionDecision: "ask",
    permissionDecisionReason: expect.stringContaining("sh greet.sh world"),
  });
  expect((await session.crucible("approve")).stdout).toContain("COMPLETE");
  expect(await session.stop()).toMatchObject({ exitCode: 0, said: expect.stringContaining("Crucible: COMPLETE") });

  await session.write({ "after.txt": "" });
  expect((await session.stop()).stderr).toContain("changed since (after.txt)");
  rmSync(join(project.root, "after.txt"));
  project.write({ [`evidence/validation-artifacts/${project.runs()[0]}/MSC-1.txt`]: "edited" });
  expect((await session.stop()).stderr).toContain("DAMAGED");
});

it("passes work that a terminal proved", async () => {
  const { project, session } = await withUnprovenWork();
  expect((await project.forge("--base", "HEAD")).exitCode).toBe(0);
  expect(await session.stop()).toMatchObject(SILENT);
});

it("blocks when the gate cannot run, but traps nobody", async () => {
  const { project, session } = await withUnprovenWork();
  project.write({ ".crucible/config.json": "{ tests: " });
  expect((await session.stop()).stderr).toMatch(/config\.json cannot be used.*\/crucible:disable/s);
  await session.stop();
  expect(await session.stop()).toMatchObject(letGo("could not run"));
  const asking = await startedSession(project);
  expect((await asking.type("Why?")).stopReason).toBeUndefined();
  expect(await asking.before("Bash", { command: "ls" })).toMatchObject(SILENT);
  expect(await asking.stop()).toMatchObject(SILENT);
  expect((await asking.type("/crucible:disable")).stopReason).toContain("Crucible is off");
});

it("counts all uncommitted work as the session's when its record is lost", async () => {
  const { project, session } = await withUnprovenWork();
  rmSync(join(project.root, ".crucible/state"), { recursive: true });
  expect(await session.stop()).toMatchObject(BLOCKED);
});

describe("the mark", () => {
  it("leaves the user's edits out, before the turn or during a question, but not what an interrupted turn left", async () => {
    const project = activeProject();
    const session = await startedSession(project);
    await session.before("Bash", { command: "git log" });
    project.write({ "during.md": "" });
    expect(await session.stop()).toMatchObject(SILENT);
    await session.type("Build it");
    await session.write();
    expect(await session.stop()).toMatchObject(SILENT);
    await session.write(GOODBYE);
    await session.type("Never mind");
    await session.fire("SessionStart", { source: "compact" });
    expect(await session.stop()).toMatchObject(BLOCKED);
  });

  it("follows a pull and a checkout, and not the session's own commit merged from a branch", async () => {
    const project = activeProject();
    const { git } = project;
    const clone = join(project.outside, "clone");
    git("clone", "-q", ".", clone);
    project.write({ "draft.md": "the user's" });
    const session = await startedSession(project);
    writeFiles(clone, { "theirs.txt": "" });
    git("-C", clone, "add", ".");
    git("-C", clone, "commit", "-qm", "theirs");
    for (const move of [
      ["pull", "-q", clone, "main"],
      ["checkout", "-qb", "side"],
    ]) {
      await session.write();
      git(...move);
      expect(await session.stop()).toMatchObject(SILENT);
    }
    await session.write(GOODBYE);
    git("commit", "-qam", "mine");
    git("checkout", "-q", "main");
    git("merge", "-q", "side");
    expect(await session.stop()).toMatchObject(BLOCKED);
  });

  it("is the same from a subfolder", async () => {
    const { project, session } = await withUnprovenWork({ files: { "packages/api/index.js": "" } });
    session.cwd = join(project.root, "packages/api");
    expect(await session.stop()).toMatchObject(BLOCKED);
  });

  it.each(["committed", "not committed"])(
    "judges a linked worktree for itself when the sentinel is %s",
    async (sentinel) => {
      const project = activeProject();
      if (sentinel !== "committed") {
        project.git("rm", "-q", "--cached", ".crucible/active");
        project.git("commit", "-qm", "Keep the sentinel to this checkout");
      }
      const session = await startedSession(project);
      const worktree = join(project.outside, "worktree");
      project.git("worktree", "add", "-q", worktree);
      session.cwd = worktree;
      await session.write();
      writeFiles(worktree, { "other.sh": "" });
      expect(await session.stop()).toMatchObject(BLOCKED);
      const outOfBounds = { file_path: join(project.root, ".crucible/disabled"), content: "" };
      expect((await session.before("Write", outOfBounds)).permissionDecision).toBe("deny");
      rmSync(join(worktree, "other.sh"));
      project.write(GOODBYE);
      expect(await session.stop()).toMatchObject(SILENT);
    },
  );
});
