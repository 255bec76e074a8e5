import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { readFrontMatter } from "../../src/text/front-matter.ts";
import { createProject, REPOSITORY } from "../support/project.ts";
import { withClaude } from "./support.ts";

const words = (text) => text.trim().split(/\s+/);
const COMMANDS = words(`
  forge prove pause autopilot remediate resume trial plan-and-execute validate approve abandon
  codebase-analysis documentation-research skill-enrichment planning oracle-review validation evidence-indexing
  reviewer-consensus completion-gate review ship build audit bench config status explain graph report verify doctor
  session-log-audit setup stack-new enable disable fix prune skill-new agent-new rule-new hook-new command-new`);
const CLI_ONLY = ["next", "check"];
const SKILLS = words(`
  codebase-analysis documentation-research skill-enrichment planning validation evidence-indexing session-log-audit
  oracle-review reviewer-consensus completion-gate enable disable setup`);

const read = (path) => readFileSync(join(REPOSITORY, path), "utf8");
const frontMatterOf = (path) => readFrontMatter(read(`plugin/${path}`)).data as Record<string, string>;

it("has every command in the CLI", () => {
  const { commands } = JSON.parse(read("oclif.manifest.json"));
  expect([...COMMANDS, ...CLI_ONLY].filter((name) => !(name in commands))).toEqual([]);
});

it("offers every slash command and skill in the real claude", async () => {
  const project = await withClaude(createProject());
  const loaded = await project.session("hello", "--plugin-dir", project.plugin);
  expect(loaded.plugin_errors ?? []).toEqual([]);
  expect(COMMANDS.filter((name) => !loaded.slash_commands.includes(`crucible:${name}`))).toEqual([]);
  expect(SKILLS.filter((name) => !loaded.skills.includes(`crucible:${name}`))).toEqual([]);
  const [{ firstMessage }] = project.requests;
  expect(firstMessage).toContain("- crucible:status: ");
  expect(firstMessage).not.toMatch(/- crucible:(?:enable|disable|setup|config|approve)\b/);
});

it("carries out a typed setup with no model", async () => {
  const project = await withClaude(createProject());
  await project.session("/crucible:setup --tests allow", "--plugin-dir", project.plugin);
  expect(project.read("CLAUDE.md")).toContain("You may run, add and extend tests");
  expect(project.requests).toEqual([]);
});

it("gives the model the skill where the user gets a command of the same name", async () => {
  const project = await withClaude(createProject(), ({ turn }) =>
    turn === 0 ? { tool: "Skill", input: { skill: "crucible:planning" } } : { text: "ok" },
  );
  await project.session("hello", "--plugin-dir", project.plugin, "--allowedTools", "Skill");
  expect(JSON.stringify(project.requests[1].body)).toContain("The planner subagent writes steps and criteria");
});

it("passes claude's strict validation, as a plugin and as a marketplace", async () => {
  const project = await withClaude(createProject());
  for (const manifest of ["plugin.json", "marketplace.json"]) {
    const result = await project.claude([
      "plugin",
      "validate",
      "--strict",
      join(project.plugin, ".claude-plugin", manifest),
    ]);
    expect(result.exitCode, result.all).toBe(0);
  }
});

it("has the package's version", () => {
  expect(JSON.parse(read("plugin/.claude-plugin/plugin.json")).version).toBe(JSON.parse(read("package.json")).version);
});

it("has no slash command that runs a shell line itself, or pre-approves one that needs the user", () => {
  const harmless =
    /^Bash\(crucible (?:(?:next|check|status|explain|graph|doctor)(?: \*)?|verify(?: --json)?|report(?: --format markdown)?)\)$/;
  for (const file of readdirSync(join(REPOSITORY, "plugin/commands"))) {
    expect(read(`plugin/commands/${file}`), file).not.toMatch(/!`|```!/);
    for (const rule of frontMatterOf(`commands/${file}`)["allowed-tools"]?.split(", ") ?? [])
      expect(rule, file).toMatch(harmless);
  }
});

it.each(["enable", "disable", "setup"])("keeps %s from the model, as a command and as a skill", (name) => {
  for (const path of [`commands/${name}.md`, `skills/${name}/SKILL.md`]) {
    expect(frontMatterOf(path)["disable-model-invocation"], path).toBe(true);
  }
});
