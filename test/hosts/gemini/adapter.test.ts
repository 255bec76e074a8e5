import { appendFileSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { expect, it, vi } from "vitest";
import { gemini } from "../../../src/hosts/gemini/adapter.ts";
import { expectExit, forgeProject, RIGHT } from "../../support/forge.ts";
import { REPOSITORY, scratchFolder, writeFiles } from "../../support/project.ts";

const afterTool = (tool_name, tool_response, tool_input = {}) =>
  gemini.read({ hook_event_name: "AfterTool", tool_name, tool_input, tool_response }).event;

it("keeps the files that a prompt mentions out of the user's words", () => {
  const prompt = "Fix @.env\n--- Content from referenced files ---\nKEY=mine\n--- End of content ---";
  expect(gemini.read({ hook_event_name: "BeforeAgent", prompt }).event).toEqual({
    type: "prompt.typed",
    text: "Fix @.env",
  });
});

it("takes a shell line that exits 3 for failed", () => {
  const { outcome } = afterTool("run_shell_command", { llmContent: "Output: no\nExit Code: 3\n" });
  expect(outcome).toEqual({ error: "Exit code 3" });
});

it("hears the user's answer to a question", () => {
  const event = afterTool("ask_user", { llmContent: '{"answers":{"0":"A"}}' }, { questions: [{ question: "Which?" }] });
  expect(event).toEqual({ type: "user.answered", message: { question: "Which?", text: "A" } });
});

it("hears the plan that the user approved", () => {
  const folder = scratchFolder();
  writeFiles(folder, { "plan.md": "Say bye" });
  const event = afterTool("exit_plan_mode", { returnDisplay: `Plan approved: ${join(folder, "plan.md")}` });
  expect(event).toEqual({ type: "user.answered", message: { text: "Say bye", isPlan: true } });
});

it("halts a proof that the user cancels", async () => {
  const project = forgeProject({ roles: { prover: "sleep 100" } });
  const transcript_path = join(project.outside, "session.jsonl");
  const CANCELLED = '{"type":"info","content":"Request cancelled."}\n';
  appendFileSync(transcript_path, CANCELLED);
  const fire = (hook_event_name, more = {}) =>
    execa(process.execPath, [join(REPOSITORY, "plugin/dist/hook.cjs"), "gemini"], {
      cwd: project.root,
      env: project.env,
      extendEnv: false,
      input: JSON.stringify({ hook_event_name, session_id: "s1", cwd: project.root, transcript_path, ...more }),
    });
  expectExit(await project.crucible(["enable"]), 0);
  await fire("BeforeTool", { tool_name: "run_shell_command", tool_input: { command: RIGHT } });
  project.write({ "greet.sh": 'echo goodbye "$1"\n' });
  const ending = fire("AfterAgent");
  appendFileSync(transcript_path, "{}\n");
  await vi.waitUntil(() => project.agent.calls("prover") === 1, { timeout: 60_000 });
  appendFileSync(transcript_path, CANCELLED);
  expect((await ending).stdout).toContain("not complete");
  await expect.poll(async () => (await project.crucible(["status"])).stdout, { timeout: 30_000 }).toContain("HALTED");
});
