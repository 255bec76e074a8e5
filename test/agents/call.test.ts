import { existsSync, readdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { expect, test, vi } from "vitest";
import * as replies from "../../machines/schemas/replies.ts";
import { oracleVerdictSchema, reviewerVerdictSchema } from "../../machines/schemas/verdict.ts";
import { codex } from "../../src/agents/backends/codex.ts";
import { explainError } from "../../src/agents/backends/failure.ts";
import { jsonSchemaOf, wholeBrief } from "../../src/agents/backends/reply-format.ts";
import { bareEnvironment, createProject, REPOSITORY, scratchFolder } from "../support/project.ts";
import { PASS, useCaller } from "./calls.ts";
import { errorSentinel, isInstalled } from "../../src/agents/call.ts";

const call = useCaller();

test("a shell line runs in the project with the whole brief on stdin and its role in the environment", async () => {
  const project = createProject({ "reply.json": `\uFEFF${JSON.stringify(PASS, null, 2).replaceAll("\n", "\r\n")}` });
  const brief = "/x @a `touch x` $(touch x) 日本語";
  const backend =
    'cmd:cat > brief.txt; [[ "a:b" ]] && echo $CRUCIBLE_ROLE > role.txt; realpath "$(which crucible)" > path.txt; cat reply.json';
  const answer = await call(project.root, project.env, { backend, brief });
  expect(answer).toEqual({ ok: true, reply: PASS, call: { role: "reviewer-a", backend, ms: expect.any(Number) } });
  expect(project.read("brief.txt")).toBe(wholeBrief({ prompt: "Judge fairly.", brief, schema: reviewerVerdictSchema }));
  expect(project.read("brief.txt")).toContain(brief);
  expect(project.read("role.txt")).toBe("reviewer-a\n");
  expect(project.read("path.txt").trim()).toBe(join(REPOSITORY, "plugin/bin/crucible"));
  expect(existsSync(join(project.root, "x"))).toBe(false);
});

test.each([
  ["a valid reply with a failing exit", `cmd:echo '${JSON.stringify(PASS)}'; exit 1`, "error", /exit status 1/],
  ["a line number in a stack trace", "cmd:echo 'at agent.js:401:7' >&2; exit 1", "error", /agent\.js/],
  ["a missing command", "cmd:no-such-agent", "missing", /no-such-agent/],
  ["an unknown backend", "clod", "missing", /claude, codex/],
  ["endless output", "cmd:head -c 40000000 /dev/zero", "error", /printed more than/],
])("%s is a failure that names its cause", async (_name, backend, kind, message) => {
  const folder = scratchFolder();
  const { failure } = await call(folder, bareEnvironment(folder), { backend });
  expect(failure).toEqual({ kind, message: expect.stringMatching(message) });
});

test.each([
  ["quota", "Your workspace is out of credits. Add credits to continue."],
  ["quota", "You hit your spend cap set by the owner of your workspace."],
  ["auth", "Your access token could not be refreshed because your refresh token was already used."],
  ["auth", "OAuth token has expired. Please log in again."],
  ["auth", "This client is no longer supported for Gemini Code Assist for individuals."],
  ["error", "Features were saved, but configured values could not be refreshed"],
])("takes for %s: %s", (kind, words) => expect(explainError("codex", codex, words).kind).toBe(kind));

test("a program that is not on PATH fails with how to install it", async () => {
  const folder = scratchFolder();
  const { failure } = await call(folder, { PATH: folder }, { backend: "codex:any" });
  expect(failure).toEqual({ kind: "missing", message: expect.stringContaining("npm install -g @openai/codex") });
});

test("a failure is short and holds no secret or terminal code", async () => {
  const folder = scratchFolder();
  const token = `ghp_${"a1B2".repeat(9)}`;
  const say = `printf '\\033[31m${token} %02000d'`;
  const { failure } = await call(folder, bareEnvironment(folder), { backend: `cmd:${say}; exit 1` });
  expect(failure.message.length).toBeLessThan(600);
  expect(failure.message).not.toMatch(/a1B2|\u001b/);
  const malformed = (await call(folder, bareEnvironment(folder), { backend: `cmd:echo I saw ${token}` })).failure;
  expect(malformed).toMatchObject({ kind: "malformed", text: expect.stringMatching(/^I saw (?!.*a1B2)/) });
});

test("an abort rejects and leaves no temporary folder", async () => {
  const [folder, TMPDIR] = [scratchFolder(), scratchFolder()];
  const answer = call(folder, { ...bareEnvironment(folder), TMPDIR }, { backend: "cmd:touch started; sleep 100" });
  await vi.waitUntil(() => existsSync(join(folder, "started")), { timeout: 60_000 });
  answer.abort();
  expect(await answer).toEqual({ rejected: "stopped" });
  expect(readdirSync(TMPDIR)).toEqual([]);
});

test("each backend has its sentinel, and those without a program count as installed", () => {
  expect(["codex:m", "gemini", "agy", "claude", "cmd:x"].map(errorSentinel)).toEqual(
    ["codex", "gemini", "antigravity", "claude", "cmd"].map((name) => `_${name}_error`),
  );
  expect(["cmd:x", "builtin", "clod"].map(isInstalled)).toEqual([true, true, false]);
});

test("every reply format converts to strict JSON Schema", () => {
  const schemas = Object.entries(replies).filter(([name]) => name.endsWith("ReplySchema"));
  for (const schema of [reviewerVerdictSchema, oracleVerdictSchema, ...schemas.map(([, value]) => value)]) {
    const root = JSON.parse(jsonSchemaOf(schema), (key, node) => {
      expect(["default", "$schema"]).not.toContain(key);
      if (node?.type !== "object") return node;
      expect(node).toMatchObject({ additionalProperties: false, required: Object.keys(node.properties) });
      return node;
    });
    expect(root.type).toBe("object");
  }
});

test("the plugin's launcher starts this installation, also through a link", async () => {
  const folder = scratchFolder();
  symlinkSync(join(REPOSITORY, "plugin/bin/crucible"), join(folder, "crucible"));
  const { stdout } = await execa(join(folder, "crucible"), ["--version"], {
    env: bareEnvironment(folder),
    extendEnv: false,
  });
  expect(stdout).toMatch(/^crucible\/\d/);
});
