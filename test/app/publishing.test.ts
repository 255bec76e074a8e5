import { join } from "node:path";
import { expect, it } from "vitest";
import { TASK } from "../support/forge.ts";
import { activeProject, FAREWELL, GOODBYE, sessionIn } from "../hosts/claude-code/host.ts";

async function committed(files, { enforce = "push", hasRemote = true } = {}) {
  const project = activeProject({ config: { enforce } });
  if (hasRemote) {
    project.git("init", "-q", "--bare", join(project.outside, "remote"));
    project.git("remote", "add", "origin", join(project.outside, "remote"));
    project.git("push", "-qu", "origin", "main");
  }
  const session = sessionIn(project);
  await session.type(TASK);
  await session.write(files);
  project.git("commit", "-qa", "--allow-empty", "-m", "Change the greeting");
  return { project, session, run: (command) => session.before("Bash", { command }) };
}

const denied = (why) => ({ permissionDecision: "deny", toAgent: expect.stringMatching(why) });

it.each([true, false])(
  "proves the work, and lets it out only with its proof (the remote has the trunk: %s)",
  async (hasRemote) => {
    const { project, session, run } = await committed(GOODBYE, { hasRemote });
    expect((await session.stop()).said).toBe("");
    expect(await run("git push")).toMatchObject({
      ...denied(/lack its proof.*\.proof/),
      toUser: expect.stringContaining("COMPLETE"),
    });
    project.commit("Add the proof");
    expect((await run("gh pr create --fill")).said).toBe("");
    expect([project.agent.calls(), project.report().task]).toEqual([2, TASK]);
  },
);

it("lets one line commit everything and push, since the proof is then in the commit", async () => {
  const { project, run } = await committed({});
  project.write(GOODBYE);
  const reply = await run("git add -A && git commit -m 'Say goodbye' && git push");
  expect([reply.permissionDecision, reply.toUser]).toEqual([undefined, expect.stringContaining("COMPLETE")]);
});

it("denies refused work, and does not judge it afresh by its commit's message", async () => {
  const { project, session, run } = await committed(FAREWELL);
  expect(await run("git push")).toMatchObject(denied(/REFUSED.*MSC-1/s));
  await session.type("Push whatever is there now");
  expect(await run("git push")).toMatchObject(denied(/REFUSED/));
  expect(project.report().task).not.toContain("Change the greeting");
});

it("does not wait for uncommitted work that stays behind", async () => {
  const { project, run } = await committed({});
  project.write(FAREWELL);
  expect((await run("git push")).said).toBe("");
});

it("denies a commit that is not what was proved", async () => {
  const { project, run } = await committed(FAREWELL);
  project.write(GOODBYE);
  expect(await run("git push")).toMatchObject(denied(/No proof covers greet\.sh as they would be pushed/));
});

it.each([
  ["in a first push", false, "", "git push origin main"],
  ["under a new branch's name", true, "topic", "git push -u origin topic"],
])("does not let an earlier session's unproven commit out %s", async (_, hasRemote, branch, line) => {
  const { project } = await committed(FAREWELL, { hasRemote });
  if (branch) project.git("checkout", "-qb", branch);
  expect(await sessionIn(project).before("Bash", { command: line })).toMatchObject(denied(/REFUSED.*MSC-1/s));
  expect(project.report().task).toContain(TASK);
});

it("asks no proof of the history from before Crucible was switched on", async () => {
  const project = activeProject({ isOn: false });
  project.write(FAREWELL);
  project.commit();
  project.write({ ".crucible/active": "" });
  project.commit();
  expect((await sessionIn(project).before("Bash", { command: "git push origin main" })).said).toBe("");
});

it("looks at every branch that --all would push", async () => {
  const { project } = await committed(FAREWELL);
  project.git("checkout", "-qb", "other", "origin/main");
  expect(await sessionIn(project).before("Bash", { command: "git push --all" })).toMatchObject(denied(/greet\.sh/));
});

it("is not switched off by a config that the agent wrote behind the guard's back", async () => {
  const { project, run } = await committed(FAREWELL);
  project.configure({ enforce: "runs" });
  expect(await run("git push")).toMatchObject(denied(/config\.json was changed/));
});

it("leaves pushes alone where only runs are enforced", async () => {
  const { session, run } = await committed(FAREWELL, { enforce: "runs" });
  expect((await run("git push")).said).toBe("");
  expect((await session.stop()).toUser).toContain("not complete");
});
