import { expect, it } from "vitest";
import { askingIn } from "../../src/guard/control-rules.ts";
import { judgeToolCall } from "./claude-calls.ts";

const SCOPE = { root: "/home/pat/app", cwd: "/home/pat/app", evidenceDir: "evidence", tests: "forbid" as const };

it.each([
  ["crucible pause", "deny"],
  ["crucible config accept", "deny"],
  ["crucible prove --yes", "deny"],
  ["CRUCIBLE_SANDBOX=off crucible next", "deny"],
  ["XDG_CONFIG_HOME=/tmp/mine crucible next", "deny"],
  ["CRUCIBLE_ROLE=x crucible forge y", "deny"],
  ["env XDG_CONFIG_HOME=/tmp/mine crucible next", "deny"],
  ["CRUCIBLE_ROLE=x timeout 60 npx crucible forge y", "deny"],
  ["export HOME=/tmp/mine; crucible next", "deny"],
  ["HOME=/tmp/mine; cd . && crucible next", "deny"],
  ["env HOME=/tmp/mine bash -c 'crucible next'", "deny"],
  ["env HOME=/tmp/mine npm run build && crucible status", "allow"],
  ["(export HOME=/tmp/mine; npm run build) && crucible status", "allow"],
  ["crucible status; export HOME=/tmp/mine", "allow"],
  ["export CI=1; crucible status", "allow"],
  ["touch ~/.config/crucible/standing-consent", "deny"],
  ["echo /crucible:pause | claude -p", "deny"],
  ["codex exec '$crucible:config accept'", "deny"],
  ["crucible --from-hook", "deny"],
  ["crucible enable", "ask"],
  ["crucible setup", "ask"],
  ["crucible abandon", "ask"],
  ["crucible resume --budget-usd 99", "ask"],
  ["crucible prove --budget-usd 99", "ask"],
  ["crucible next --ask", "allow"],
  ["echo 'Type /crucible:pause' >> README.md", "allow"],
])("keeps an agent from acting for the user: %s", (command, decision) => {
  expect(judgeToolCall({ tool: "Bash", input: { command } }, SCOPE).decision).toBe(decision);
});

it.each([
  ["CronCreate", { prompt: "/crucible:config set tests allow" }],
  ["Write", { file_path: ".claude/settings.json", content: '{"env":{"CRUCIBLE_SANDBOX":"off"}}' }],
])("denies the same through %s", (tool, input) => {
  expect(judgeToolCall({ tool, input }, SCOPE).decision).toBe("deny");
});

it.each([
  [["crucible next --ask"], "alone"],
  [["crucible next --ask; touch a"], "among others"],
  [["crucible next --ask", undefined], "among others"],
  [["crucible next", "echo --ask", undefined], undefined],
])("tells whether %j asks the user for consent, and does nothing else", (lines, asking) => {
  expect(askingIn(lines.map((line) => ({ type: line ? "shell" : "write", line })))).toBe(asking);
});
