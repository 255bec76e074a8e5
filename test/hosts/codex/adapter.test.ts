import { join } from "node:path";
import { expect, it } from "vitest";
import { codex } from "../../../src/hosts/codex/adapter.ts";
import { scratchFolder, writeFiles } from "../../support/project.ts";

const prompted = (prompt, more = {}) => codex.read({ hook_event_name: "UserPromptSubmit", prompt, ...more });

function transcript(...lines) {
  const folder = scratchFolder();
  writeFiles(folder, { "rollout.jsonl": lines.map((payload) => `${JSON.stringify({ payload })}\n`).join("") });
  return { transcript_path: join(folder, "rollout.jsonl") };
}

it.each([
  ['$crucible:forge say "a"\n$(b) 日本語\n', { command: "forge", text: 'say "a"\n$(b) 日本語' }],
  ["$crucible:setup --force", { command: "setup", text: "--force --host codex" }],
  ["What does $crucible:disable do?", { type: "prompt.typed" }],
  ["$crucible:disabled? Is it?", { type: "prompt.typed" }],
])("reads the prompt %j", (prompt, event) => expect(prompted(prompt).event).toMatchObject(event));

it("takes no command from a subagent's prompt", () => {
  expect(prompted("$crucible:disable", { agent_id: "a1" })).toBeUndefined();
});

it("adds the plan that the user approved to their words", () => {
  const said = (role, plan) => ({ role, content: [{ text: `See <proposed_plan>\n${plan}\n</proposed_plan>` }] });
  const record = transcript(said("assistant", "Old"), said("assistant", 'Say "bye"'), said("developer", "An example"));
  expect(prompted("Implement the plan.", record).event.text).toBe('Implement the plan.\n\nSay "bye"');
});

it.each([
  ["cli", true],
  ["exec", false],
])("takes a session started by %s for interactive: %s", (source, isInteractive) => {
  expect(prompted("hi", transcript({ source })).hostSession).toMatchObject({ isInteractive });
});

it("denies what only the user can allow, since Codex cannot ask", () => {
  const { stdout } = codex.write({ type: "ask", reason: "It consents." }, { hook_event_name: "PreToolUse" });
  expect(stdout.hookSpecificOutput).toMatchObject({ hookEventName: "PreToolUse", permissionDecision: "deny" });
});
