import { existsSync, mkdirSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { createProject } from "../support/project.ts";
import { contentsOf, withClaude } from "./support.ts";

const AWKWARD = 'Use when: "deploying" #1 --- costs $& {{name}}';

it("writes a skill, an agent, a command, a hook and a rule that the real claude loads", async () => {
  const project = await withClaude(createProject());
  for (const args of [
    ["skill-new", "deploying", "--description", AWKWARD],
    ["agent-new", "picky", "--role", "reviewer"],
    ["command-new", "notes"],
    ["hook-new", "greet", "--event", "UserPromptSubmit"],
    ["rule-new", "no-todos", "--text", "Leave no TODO behind, señor."],
    ["setup", "--force"],
  ]) {
    expect((await project.crucible(args)).exitCode).toBe(0);
  }
  const hook = ".claude/hooks/greet.sh";
  project.write({ [hook]: project.read(hook).replace("exit 0", "echo My hook ran") });
  await project.session("/notes for spring");
  for (const text of [
    `- deploying: ${AWKWARD}`,
    "- picky: This project's own reviewer. (Tools: Read, Grep, Glob)",
    "The user added: for spring",
    "My hook ran",
    "Leave no TODO behind, señor.",
  ]) {
    expect(project.requests[0].firstMessage).toContain(text);
  }
});

it("adds a hook beside the user's settings, in their order and layout", async () => {
  const mine = { model: "x", hooks: { Stop: [{ hooks: [{ type: "command", command: "true" }] }] }, env: { A: "é" } };
  const layout = (settings) => `${JSON.stringify(settings, null, "\t")}\n`.replaceAll("\n", "\r\n");
  const project = createProject({ ".claude/settings.json": `\uFEFF${layout(mine)}` });
  await project.crucible(["hook-new", "last", "--event", "Stop"]);
  mine.hooks.Stop.push({ hooks: [{ type: "command", command: '"$CLAUDE_PROJECT_DIR"/.claude/hooks/last.sh' }] });
  expect(project.read(".claude/settings.json")).toBe(`\uFEFF${layout(mine)}`);
});

it.each([
  ["skill-new a", ".claude/skills/a/SKILL.md", "exists already"],
  ["agent-new a --role oracle", ".claude/agents/a.md", "exists already"],
  ["command-new a", ".claude/commands/a.md", "exists already"],
  ["command-new a", ".claude/skills/a/SKILL.md", "exists already"],
  ["rule-new a", ".crucible/rules/a.md", "exists already"],
  ["hook-new a --event Stop", ".claude/hooks/a.sh", "exists already"],
  ["hook-new a --event Stop", ".claude/settings.json", "cannot be read as Claude Code settings"],
  ["hook-new a --event Stopp", "README.md", "to be one of"],
  ["stack-new --assurance mechanical", ".crucible/active", "set up already"],
  ["skill-new ../a", "README.md", "lower-case letters"],
])("refuses `%s` beside %s, and changes nothing", async (line, path, message) => {
  const project = createProject({ [path]: "mine" });
  const before = contentsOf(project.outside);
  const { exitCode, stderr } = await project.crucible(line.split(" "));
  expect(stderr).toContain(message);
  expect(exitCode).toBe(1);
  expect(contentsOf(project.outside)).toEqual(before);
});

it("bootstraps an empty folder", async () => {
  const project = createProject();
  const cwd = join(project.outside, "new");
  mkdirSync(cwd);
  expect((await project.crucible(["stack-new", "--tests", "run"], { cwd })).stdout).toContain("tests run");
  for (const path of [".git", "CLAUDE.md", ".crucible/active", "evidence/completion-gate"]) {
    expect(existsSync(join(cwd, path)), path).toBe(true);
  }
});

it("refuses to bootstrap the home folder", async () => {
  const project = createProject();
  expect((await project.crucible(["stack-new"], { cwd: project.home })).exitCode).toBe(1);
  expect(existsSync(join(project.home, ".git"))).toBe(false);
});
