import { join } from "node:path";
import { expect, it } from "vitest";
import { expectExit, forgeProject, planText, say } from "../support/forge.ts";
import { writeFiles } from "../support/project.ts";
import { GOODBYE, KEY } from "./team.ts";

function branchProject(options = {}) {
  const project = forgeProject(options);
  project.git("switch", "-qc", "topic");
  project.write(GOODBYE);
  project.commit("Take leave politely");
  const eventFile = join(project.outside, "event.json");
  return {
    ...project,
    onEvent(event) {
      writeFiles(project.outside, { "event.json": typeof event === "string" ? event : JSON.stringify(event) });
      return project.crucible(["ci"], { env: { GITHUB_EVENT_PATH: eventFile } });
    },
    clone(...flags) {
      const cwd = join(project.outside, "clone");
      project.git("clone", "-q", ...flags, `file://${project.root}`, cwd);
      return (args) => project.crucible(args, { cwd });
    },
  };
}

it("judges on any service, from a base and a task file, and leaves the checkout clean", async () => {
  const project = branchProject();
  writeFiles(project.outside, { "task.md": "\ufeffSay goodbye\r\n" });
  const args = ["ci", "--base", "main", "--task-file", "../task.md"];
  const first = await project.crucible(args);
  expectExit(first, 0, "COMPLETE");
  expect(first.all).not.toContain("::");
  expect(project.agent.brief("prover")).toMatch(/\nSay goodbye\n\nIts commits say:\n\nTake leave politely/);
  expect(project.read(".crucible/state/ci/comment.md")).toContain("It says goodbye");
  expect(JSON.parse((await project.crucible([...args, "--json"])).stdout)).toMatchObject({
    ok: true,
    status: "COMPLETE",
  });
  expect(project.agent.calls()).toBe(2);
  expect(project.git("status", "--porcelain")).toBe("");
});

it("names what is wrong with its input, and asks no agent", async () => {
  const project = branchProject();
  const pullRequest = { title: "Say goodbye", base: { ref: "main", sha: project.git("rev-parse", "main") } };
  const inCi = (env) => project.crucible(["ci", "--base", "main"], { env });
  expectExit(await project.crucible(["ci"]), 1, "crucible ci --base origin/main");
  expectExit(await inCi({ GITHUB_EVENT_PATH: "missing.json" }), 1, "event file cannot be read");
  expectExit(await project.onEvent('{"pull_request":'), 1, "event.json cannot be used");
  expectExit(await project.onEvent({ pull_request: { title: "No base" } }), 1, "pull_request.base");
  expectExit(await project.onEvent({ pull_request: { ...pullRequest, body: "x".repeat(2 ** 20) } }), 1, "Shorten it");
  expectExit(await inCi({ GITHUB_EVENT_NAME: "pull_request_target" }), 1, "Use pull_request.");
  expectExit(await inCi({ ANTHROPIC_API_KEY: KEY, CRUCIBLE_SANDBOX: "off" }), 1, "only in a sandbox");
  expectExit(await project.crucible(["ci", "--base", "HEAD"]), 1, "nothing to judge");
  const shallow = project.clone("--depth=1", "--no-single-branch");
  expectExit(await shallow(["ci", "--base", "origin/main"]), 1, "fetch-depth: 0");

  project.write({ "elsewhere/README.md": "Evidence of the branch's own making.\n" });
  project.git("-c", "alias.link=!ln -s ../elsewhere .crucible/state", "link");
  project.commit();
  expectExit(await inCi({}), 1, "Git tracks .crucible/state");
  expect(project.agent.calls()).toBe(0);
});

it("names the checks that a clone cannot run, and replays the others", async () => {
  const check = (id, run) =>
    `  - { id: ${id}, claim: It bids ${id} goodbye, kind: change, run: ${run}, expect: { stdout: goodbye ${id} } }\n`;
  const criteria = `criteria:\n${check("Pat", "sh greet.sh $(cat data/name)")}${check("Sam", "sh greet.sh $(cat node_modules/name || echo Sam)")}`;
  const project = branchProject({
    config: { commitProofs: true },
    files: { ".gitignore": "data\nnode_modules\n", "data/name": "Pat\n", "node_modules/name": "Sam\n" },
    roles: { prover: say({ summary: "Two", plan: planText(criteria) }) },
  });
  expectExit(await project.crucible(["prove"]), 0);
  project.commit();
  const inClone = project.clone();
  expectExit(
    await inClone(["verify", "--base", "origin/main", "--replay"]),
    0,
    /It bids Pat goodbye.*\(not run\)/,
    /✓ .*It bids Sam/,
  );
  expectExit(await inClone(["verify", "--replay"]), 0, /It bids Pat goodbye.*\(not run\)/);
  expectExit(await inClone(["ci", "--base", "origin/main", "--out", ".."]), 0);
  expect(project.read("../comment.md")).toMatch(/It bids Pat goodbye.*not run/);

  project.write({ "data/name": "Kim\n" });
  expectExit(await project.crucible(["verify", "--base", "main", "--replay"]), 2, /✗ .*It bids Pat/);
});
