import { join } from "node:path";
import { expect, it, vi } from "vitest";
import { FORGE_ROLES } from "../../../machines/schemas/roles.ts";
import { promptFor } from "../../../src/agents/briefs/forge.ts";
import { claudeEnvironment } from "../../support/agent-programs.ts";
import { expectExit, forgeProject, journalOf, planText, TASK } from "../../support/forge.ts";
import { writeFiles } from "../../support/project.ts";
import { scriptedAnthropic } from "../../support/scripted-anthropic.ts";

const NEIGHBOUR = "A neighbour's private reasoning";
const ACCOUNT = "The executor's private account";

it("takes a task to COMPLETE with claude in every role, whose seats can neither write nor overhear", {
  timeout: 400_000,
}, async () => {
  const project = forgeProject({ config: { agents: { default: "claude", "skill-discoverer": "claude" } } });
  writeFiles(project.home, {
    ".claude/skills/farewells/SKILL.md":
      "---\nname: farewells\ndescription: Make a greet script say goodbye\n---\nBe brief.\n",
  });
  const script = join(project.root, "greet.sh");
  const vote = (verdict, summary = "Sound") => ({
    json: { verdict, summary, citations: [`evidence/prd/${project.runs()[0]}/task.txt:1`], blockers: [] },
  });
  const neighboursHaveAnswered = () =>
    expect(journalOf(project).filter(({ event }) => event.panel === "consensus")).toHaveLength(2);
  const turns = {
    "codebase-analyst": () => [{ json: { summary: "One script", relevantFiles: [], commands: [], risks: [] } }],
    "documentation-researcher": () => [{ json: { summary: "No outside dependency", sources: [] } }],
    "skill-discoverer": () => [
      { json: { summary: "One fits", skills: [{ name: "farewells", why: "It is the task" }] } },
    ],
    planner: () => [{ json: { plan: planText().replace("None.", "- farewells"), amendments: [] } }],
    executor: () => [
      { tool: "Read", input: { file_path: script } },
      { tool: "Edit", input: { file_path: script, old_string: "hello", new_string: "goodbye" } },
      { json: { status: "done", summary: ACCOUNT } },
    ],
    validator: () => [
      {
        json: {
          summary: "Try a space",
          probes: [{ claim: "Two words", run: "sh greet.sh 'a b' | grep 'goodbye a b'" }],
        },
      },
    ],
    "reviewer-a": () => [vote("PASS", NEIGHBOUR)],
    "reviewer-b": () => [vote("PASS", NEIGHBOUR)],
    "reviewer-c": async () => {
      await vi.waitFor(neighboursHaveAnswered, { timeout: 200_000, interval: 200 });
      const [run] = project.runs();
      return [
        { tool: "Read", input: { file_path: script } },
        { tool: "Write", input: { file_path: script, content: "broken" } },
        { tool: "Bash", input: { command: "echo broken > greet.sh" } },
        { tool: "Read", input: { file_path: `evidence/runs/${run}/journal.jsonl` } },
        { tool: "Read", input: { file_path: `evidence/runs/${run}/execution-log.txt` } },
        { tool: "Read", input: { file_path: `evidence/reviewer-consensus/${run}/reviewer-a.json` } },
        { tool: "Grep", input: { pattern: "private|sealed", path: "evidence", output_mode: "content" } },
        vote("PASS"),
      ];
    },
  };
  const roleOf = ({ system }) => FORGE_ROLES.find((role) => system.includes(promptFor(role)));
  const server = await scriptedAnthropic(
    async (request) => ((await turns[roleOf(request)]?.()) ?? [vote("APPROVE")])[request.turn],
  );

  const forged = await project.crucible(["forge", TASK, "--yes"], { env: claudeEnvironment(project.home, server.url) });
  expectExit(forged, 0, "criteria passed, 15 agent calls, $");
  expect(new Set(server.requests.map(roleOf))).toEqual(new Set(FORGE_ROLES.filter((role) => role !== "prover")));
  expect(project.read("greet.sh")).toBe('echo goodbye "$1"\n');
  expect(project.report().probes).toMatchObject([{ status: "PASS" }]);
  expectExit(await project.crucible(["verify"]), 0);

  const snooper = server.requests.filter((request) => roleOf(request) === "reviewer-c");
  const results = snooper.slice(1).map(({ toolResults }) => toolResults.join("\n"));
  expect(results).toHaveLength(7);
  expect(results[0]).toContain("echo goodbye");
  for (const result of results.slice(1, 3)) expect(result).toContain("No such tool");
  for (const result of results.slice(3, 5)) expect(result).toContain("denied");
  const seen = JSON.stringify(snooper.at(-1).body);
  for (const words of [NEIGHBOUR, ACCOUNT, "seat.answered"]) expect(seen).not.toContain(words);
});
