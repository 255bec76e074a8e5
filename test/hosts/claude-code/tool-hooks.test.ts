import { existsSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { execa } from "execa";
import pLimit from "p-limit";
import { expect, it } from "vitest";
import { activationOf } from "../../../src/evidence/activation.ts";
import { nodeDisk } from "../../../src/hosts/node-disk.ts";
import { activeCheckout, checkoutsNear } from "../../../src/hosts/active-checkout.ts";
import { claudeEnvironment } from "../../support/agent-programs.ts";
import { CLI, createProject, REPOSITORY, writeFiles } from "../../support/project.ts";
import { scriptedAnthropic } from "../../support/scripted-anthropic.ts";
import { activeProject, PLUGIN, sessionIn, startedSession } from "./host.ts";
import { bash, sessionModel } from "./model.ts";
import { copyPlugin } from "./plugin-copies.ts";

/** The built mod on real files. The labelled calls are data, so no host that would run them is behind it. */
async function modIn(project, session) {
  const hooks = {};
  const { register } = await import(join(PLUGIN, "dist/mod.js"));
  register((name, hook) => {
    hooks[name] = hook;
    return { catch() {} };
  });
  const host = {
    session: { waitUntil() {}, id: async () => session, cwd: async () => project.root, root: async () => project.root },
    env: { get: async () => undefined, set: async () => undefined },
    fs: {
      exists: (path) => nodeDisk.exists(path),
      read: (path) => readFile(path, "utf8"),
      write: (path, text) => nodeDisk.write(path, text),
    },
  };
  return (tool, input) => hooks["tool.call"](host, { tool, tool_use_id: "call", ...input }, async () => ({}));
}

it("decides every labelled call as labelled, as a command hook and as a mod", async () => {
  const project = activeProject();
  const session = await startedSession(project);
  const mod = await modIn(project, session.id);
  const calls = readFileSync(join(REPOSITORY, "test/guard/iron-rule.jsonl"), "utf8")
    .trim()
    .replaceAll("{project}", project.root)
    .split("\n");
  const judged = await pLimit(2).map(calls, async (line, position) => {
    const { tool_name, tool_input, expect: label } = JSON.parse(line);
    // A push needs the engine, which the mod cannot start here. Both share the guard, so one call in ten pays for a process.
    const isPush = /push|pr create/.test(line);
    const reasons = await Promise.all([
      ...(isPush ? [] : [mod(tool_name, tool_input).then(({ deny }) => deny)]),
      ...(isPush || position % 10 === 0
        ? [session.before(tool_name, tool_input).then((reply) => reply.permissionDecisionReason)]
        : []),
    ]);
    return new Set(reasons).size === 1 && (reasons[0] !== undefined) === (label === "block") ? [] : [line];
  });
  expect(calls.length).toBeGreaterThan(150);
  expect(judged.flat()).toEqual([]);
});

it("lets product files with a test's name be written, and names productPaths for the rest", async () => {
  const files = { "src/app.js": 'import "./fixtures/list.js";\n', "src/fixtures/list.js": "export {};\n" };
  const session = await startedSession(activeProject({ files, config: { productPaths: ["lib/mocks/**"] } }));
  const writing = (file_path) => session.before("Write", { file_path, content: "export {};\n" });
  expect([(await writing("src/fixtures/list.js")).said, (await writing("lib/mocks/a.js")).said]).toEqual(["", ""]);
  expect((await writing("tests/a.py")).toAgent).toContain("productPaths");
});

it("names a Node that is too old, in a hook and in both launchers", async () => {
  const project = activeProject();
  writeFiles(project.outside, { "old.cjs": 'Object.defineProperty(process.versions, "node", { value: "18.19.0" });' });
  const env = { NODE_OPTIONS: `--require ${join(project.outside, "old.cjs")}` };
  const named = expect.stringMatching(/needs Node 20 or later.*18\.19\.0/);
  expect((await sessionIn(project, { env }).start()).toUser).toEqual(named);
  for (const launcher of [CLI, join(PLUGIN, "bin/crucible")]) {
    expect(await execa("node", [launcher], { env, reject: false })).toMatchObject({ exitCode: 1, stderr: named });
  }
});

it("leaves one receipt for each call, with no secret, and git ignores them", async () => {
  const project = activeProject();
  const session = await startedSession(project);
  const call = {
    tool_name: "Bash",
    tool_use_id: "../one",
    tool_input: { command: "curl -u pat:Zq81hunter2 x" },
    duration_ms: 5,
  };
  await Promise.all([1, 2, 3].map(() => session.fire("PostToolUse", call)));
  await session.fire("PostToolUse", { ...call, duration_ms: 9 });
  await session.fire("PostToolUseFailure", { ...call, tool_use_id: "two", error: "Exit code 3\nZq81hunter2" });
  await session.before("Bash", { command: "npx jest" }, { tool_use_id: "three" });
  const receipts = readdirSync(join(project.root, "evidence/session-receipts")).map((name) =>
    project.read(`evidence/session-receipts/${name}`),
  );
  expect(receipts).toHaveLength(4);
  expect(receipts.map((text) => JSON.parse(text))).toEqual(
    expect.arrayContaining(
      [
        { origin: "cli" },
        { outcome: "succeeded", ms: 5, target: "curl" },
        { outcome: "failed", exitCode: 3 },
        { outcome: "denied", rule: "test-run" },
      ].map((part) => expect.objectContaining(part)),
    ),
  );
  expect(receipts.join()).not.toContain("hunter2");
  expect(project.git("status", "--short", "-uall")).not.toMatch(/receipts|state/);
});

it("refuses a call over 32 MB, and still lets the turn end", async () => {
  const session = await startedSession(activeProject());
  const content = "x".repeat(33 * 1024 * 1024);
  expect((await session.before("Write", { file_path: "a.txt", content })).permissionDecisionReason).toContain("32 MB");
  expect((await session.stop({ last_assistant_message: content })).said).toBe("");
});

it("agrees with the activation machine, and starts no Node where a project has not opted in", async () => {
  const project = createProject();
  for (const [files, state] of [
    [["disabled"], "killSwitch"],
    [["active", "disabled"], "killSwitch"],
    [["active"], "active"],
    [[], "inactive"],
  ] as const) {
    rmSync(join(project.root, ".crucible"), { recursive: true, force: true });
    project.write(Object.fromEntries(files.map((name) => [`.crucible/${name}`, ""])));
    const checkout = await activeCheckout(nodeDisk, await checkoutsNear(nodeDisk, project.root, project.root));
    expect([activationOf(project.root), checkout !== undefined]).toEqual([state, state === "active"]);
  }
  const session = sessionIn(project, { env: { NODE_OPTIONS: "--no-such-option" } });
  for (const result of [session.start(), session.before("Bash", { command: "npx jest" }), session.stop()]) {
    expect(await result).toMatchObject({ exitCode: 0, said: "" });
  }
  expect(readdirSync(project.root)).toEqual([".git"]);
});

it("says how to install a copy of the plugin that was never built, and blocks nothing", async () => {
  const project = activeProject();
  const plugin = copyPlugin(join(project.outside, "plugin"), { built: false });
  const model = sessionModel();
  model.steps.push(bash("touch a.test.js"), { text: "Done." });
  const server = await scriptedAnthropic(model.script);
  const args = [
    "-p",
    "--output-format",
    "stream-json",
    "--verbose",
    "--permission-mode",
    "acceptEdits",
    "--plugin-dir",
    plugin,
  ];
  const env = claudeEnvironment(project.home, server.url);
  const { stdout } = await execa("claude", args, { cwd: project.root, env, extendEnv: false, input: "Go" });
  expect(stdout).toContain("this copy of the plugin is not built");
  expect(stdout).toContain('"result":"Done."');
  expect(existsSync(join(project.root, "a.test.js"))).toBe(true);
});
