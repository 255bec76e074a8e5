import { join } from "node:path";
import { expect, it } from "vitest";
import { TASK } from "../support/forge.ts";
import { writeFiles } from "../support/project.ts";
import { activeProject, FAREWELL, GOODBYE, sessionIn } from "../hosts/claude-code/host.ts";

async function committed(files, { enforce = "push", hasRemote = true, ...config } = {}) {
  const project = activeProject({ config: { enforce, ...config } });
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
  "under commitProofs, lets work out only with its proof (the remote has the trunk: %s)",
  async (hasRemote) => {
    const { project, session, run } = await committed(GOODBYE, { hasRemote, commitProofs: true });
    expect((await session.stop()).said).toBe("");
    expect(await run("git push")).toMatchObject({
      ...denied(/lack its proof.*evidence\/proofs/),
      toUser: expect.stringContaining("COMPLETE"),
    });
    project.commit("Add the proof");
    expect((await run("gh pr create --fill")).said).toBe("");
    expect([project.agent.calls(), project.report().task]).toEqual([2, TASK]);
  },
);

it("by default asks for no commit of its own, and for nothing that a remote has", async () => {
  const { project, run } = await committed(GOODBYE);
  expect(await run("git push")).toMatchObject({ toUser: expect.stringContaining("COMPLETE"), toAgent: undefined });
  project.git("checkout", "-qb", "colleague", "origin/main");
  project.write({ "theirs.txt": "unproved\n" });
  project.commit();
  project.git("push", "-q", "origin", "colleague");
  project.git("tag", "v1");
  expect((await run("git push origin v1 main")).said).toBe("");
  expect(project.agent.calls()).toBe(2);
});

it("asks no proof of a clean merge of what is published, even within one file", async () => {
  const { project, run } = await committed({});
  const publish = (branch, from, text) => {
    project.git("checkout", "-qB", branch, from);
    project.write({ "list.txt": text });
    project.commit();
    project.git("push", "-q", "origin", branch);
  };
  publish("main", "main", "1\n2\n3\n4\n5\n");
  publish("theirs", "main", "one\n2\n3\n4\n5\n");
  publish("ours", "main", "1\n2\n3\n4\nfive\n");
  project.git("merge", "-q", "--no-edit", "theirs");
  expect((await run("git push origin ours")).said).toBe("");
  project.write({ "list.txt": "one\n2\nsmuggled\n4\nfive\n" });
  project.git("commit", "-qa", "--amend", "--no-edit");
  project.git("checkout", "-q", "main");
  expect(await run("git push origin ours")).toMatchObject(denied(/list\.txt/));
});

it("follows git's aliases, and the line into another worktree", async () => {
  const { project, run } = await committed({});
  project.git("config", "alias.up", "!f() { git send origin HEAD; }; f");
  project.git("config", "alias.send", "push -u");
  project.git("config", "alias.recent", "log -3");
  const beside = join(project.outside, "beside");
  project.git("worktree", "add", "-q", "-b", "topic", beside);
  writeFiles(beside, FAREWELL);
  project.git("-C", beside, "commit", "-qam", "Change the greeting");
  expect((await run("git up")).said).toBe("");
  expect((await run("cd ../beside && git recent")).said).toBe("");
  expect(await run("cd ../beside && git up")).toMatchObject(denied(/REFUSED/));
  expect(await run("git worktree add ../new topic && git -C ../new push")).toMatchObject(denied(/of its own/));
  project.git("init", "-q", "../other");
  expect((await run("cd ../other && git commit -am x && git push")).said).toBe("");
});

it("runs the checks that were left for the push, on the commit that goes out", async () => {
  const checks = { slow: { run: "! grep -n TODO greet.sh", when: "push" } };
  const { project, session, run } = await committed({ "greet.sh": `${GOODBYE["greet.sh"]}# TODO\n` }, { checks });
  expect(await run("git push")).toMatchObject(denied(/left for the push[^]*2:# TODO/));
  expect(project.report().overall).toBe("COMPLETE");
  await session.write(GOODBYE);
  expect(await run("git push")).toMatchObject(denied(/2:# TODO/));
});

it("lets one line commit everything and push, once the files are proved", async () => {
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
