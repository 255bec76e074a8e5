import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { expect, test } from "vitest";
import { claimIn, type RunSpan, whyUnbacked } from "../../src/session/log/claims.ts";
import { copyRedacted } from "../../src/session/log/copy.ts";
import { denialIn, readLine } from "../../src/session/log/lines.ts";
import { MECHANICAL, planFile } from "../commands/support.ts";
import { claudeEnvironment } from "../support/agent-programs.ts";
import { forgeProject, RIGHT } from "../support/forge.ts";
import { createProject, scratchFolder, writeFiles } from "../support/project.ts";
import { scriptedAnthropic } from "../support/scripted-anthropic.ts";
import { PLANTED_SECRETS } from "../support/secrets.ts";

const token = PLANTED_SECRETS[0].secret;
const entry = (type, fields) =>
  JSON.stringify({ parentUuid: null, type, timestamp: new Date().toISOString(), ...fields, gitBranch: "main" });
const said = (text) => entry("assistant", { message: { type: "message", content: [{ type: "text", text }] } });
const lineNumbers = ({ cited }) => cited.map(({ citation }) => Number(citation.split(":").at(-1)));

async function copied(text: string) {
  const folder = scratchFolder();
  const lines: (string | undefined)[] = [];
  writeFileSync(join(folder, "in"), text);
  await copyRedacted(join(folder, "in"), join(folder, "out"), (line) => lines.push(line));
  return { stored: readFileSync(join(folder, "out"), "utf8"), lines };
}

test("a real session's firings, denials and claim are cited at the lines that hold them", async () => {
  const hook = (command, matcher?) => [{ matcher, hooks: [{ type: "command", command }] }];
  const hooks = {
    SessionStart: hook("echo hi"),
    PreToolUse: hook("echo not there >&2; exit 2", "Write"),
    Stop: hook("true"),
  };
  const project = createProject(
    { ".claude/settings.json": JSON.stringify({ hooks }), "a.txt": token },
    { folder: "my app_v1.2" },
  );
  writeFiles(project.outside, {
    "mod/.claude-plugin/plugin.json": '{"name": "mod"}',
    "mod/hooks/hooks.json": '{"modules": ["./mod.js"]}',
    "mod/hooks/mod.js":
      "export function register(on) { on('tool.call', { tool: 'Bash' }, () => ({ deny: 'no shell' })) }",
  });
  const replies = [
    { tool: "Write", input: { file_path: join(project.root, "b.txt"), content: "b" } },
    { tool: "Bash", input: { command: "ls" } },
    { tool: "Read", input: { file_path: join(project.root, "missing.txt") } },
    { tool: "Read", input: { file_path: join(project.root, "a.txt") } },
    { text: "The feature is now complete." },
  ];
  const env = claudeEnvironment(project.home, (await scriptedAnthropic(({ turn }) => replies[turn])).url);
  const args = ["-p", "go", "--plugin-dir", join(project.outside, "mod")];
  await execa("claude", args, { cwd: project.root, env, extendEnv: false, stdin: "ignore" });

  const audit = JSON.parse((await project.crucible(["session-log-audit", "--json"])).stdout);
  const stored = project.read(audit.log);
  const cited = (findings) => lineNumbers(findings).map((number) => stored.split("\n")[number - 1]);
  const holding = (...texts) => texts.map((text) => expect.stringContaining(text));
  expect(cited(audit.hookFirings)).toEqual(holding("SessionStart", "stop_hook_summary"));
  expect(cited(audit.denials)).toEqual(holding("not there", "no shell"));
  expect(cited(audit.unbackedClaims)).toEqual(holding("now complete"));
  expect([audit.badLines.count, audit.unknownLines.count]).toEqual([0, 0]);
  expect([stored.includes(token), stored.includes("[REDACTED]")]).toEqual([false, true]);
  expect(project.git("check-ignore", audit.log)).toBe(audit.log);
  expect((await project.crucible(["session-log-audit", audit.sessionId])).stdout).toContain(`${audit.lines} lines`);
  expect((await project.crucible(["session-log-audit", "no-such-session"])).exitCode).toBe(1);
});

test("a claim is held against the run at its time, and damaged or unknown lines are counted", async () => {
  const { crucible, forge, outside, root } = forgeProject(MECHANICAL);
  const early = said("All done.");
  await forge("--plan", planFile(), "--exec", RIGHT);
  const backed = said("It is fixed.");
  const edit = entry("user", { toolUseResult: { filePath: join(root, "greet.sh"), structuredPatch: [] } });
  const torn = entry("user", { message: { content: "Hello" } });
  const lines = [
    `\uFEFF${early}`,
    backed,
    edit,
    said("Done!"),
    '{"type":"novelty"}',
    "",
    torn.slice(0, 50) + torn,
    said("語"),
  ];
  const bytes = Buffer.from(lines.join("\r\n"));
  const denial = { type: "tool_result", is_error: true, content: "PreToolUse:Write hook error: no" };
  writeFiles(outside, {
    "log.jsonl": bytes.subarray(0, bytes.indexOf("語") + 1),
    "log/subagents/agent-1.jsonl": entry("user", { message: { content: [denial] } }),
  });
  const { exitCode, stdout } = await crucible(["session-log-audit", "../log.jsonl", "--json"]);
  const audit = JSON.parse(stdout);
  expect(exitCode).toBe(0);
  expect([audit.unbackedClaims, audit.backedClaims, audit.unknownLines, audit.badLines].map(lineNumbers)).toEqual([
    [1, 4],
    [2],
    [5],
    [7, 8],
  ]);
  expect(audit.denials.cited[0].citation).toMatch(/subagents\/agent-1\.jsonl:1$/);
});

test("only the run that was current, complete and of this session backs a claim", () => {
  const runs: RunSpan[] = [
    { id: "C", status: "REFUSED", started: 50, ended: 60 },
    { id: "B", status: "ABANDONED", started: 30, ended: 40 },
    { id: "A", status: "COMPLETE", started: 10, ended: 20 },
  ];
  const isBacked = (at, began = 0) => whyUnbacked(runs, at, { began, lastEdit: 0 }) === undefined;
  expect([5, 15, 25, 35, 45, 55, 65, Number.NaN].filter((at) => isBacked(at))).toEqual([25, 45]);
  expect(isBacked(25, 21)).toBe(false);
});

test("claims are told from plans, questions and denials", () => {
  const claims = [
    "Done.",
    "**All done!**",
    "Done — it prints ok",
    "Task complete",
    "I've implemented the parser.",
    "Good. It's fixed now.",
  ];
  const others = [
    "It is not done.",
    "Is it done?",
    "Tell me when it is finished.",
    "Parsing is done by zod.",
    "```\ndone\n```",
    "I finished reading it.",
  ];
  expect(claims.filter((text) => !claimIn(text))).toEqual([]);
  expect(others.filter(claimIn)).toEqual([]);
  for (const text of claims) expect(readLine(said(text))).toMatchObject({ type: "assistant" });
});

test.each([
  [true, "Claude requested permissions to write to /app/a.js, but you haven't granted it yet."],
  [true, [{ type: "text", text: "Claude requested permissions to use Bash, but you haven't granted it yet." }]],
  [true, "<tool_use_error>Permission to use Bash with command rm x has been denied.</tool_use_error>"],
  [true, "The user doesn't want to proceed with this tool use. The tool use was rejected."],
  [false, "Exit code 1\ncat: a.js: Permission denied"],
])("in an older log, being a denial is %s of %j", (expected, content) => {
  const line = entry("user", { message: { content: [{ type: "tool_result", content, is_error: true }] } });
  expect(denialIn(readLine(line)) !== undefined).toBe(expected);
});

test("a secret is caught across a read's end, also in a line too long to hold, and the line numbers survive", async () => {
  const filler = (bytes) => "x ".repeat(bytes / 2);
  const long = `${filler(60)}${token} `.repeat(130_000);
  const { stored, lines } = await copied(`${filler(256 * 1024 - 10)}${token}\n${long}${token}\nlast ${token}`);
  expect(stored.includes(token.slice(-20))).toBe(false);
  expect(stored.split("\n").map((line) => line.slice(-10))).toEqual(["[REDACTED]", "[REDACTED]", "[REDACTED]"]);
  expect(lines.slice(1).map((line) => line?.slice(-15))).toEqual([undefined, "last [REDACTED]"]);
});
