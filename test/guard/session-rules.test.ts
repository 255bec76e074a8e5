import { expect, it } from "vitest";
import { publicationOf } from "../../src/guard/session-rules.ts";
import { judgeToolCall } from "./claude-calls.ts";

const SCOPE = { root: "/home/pat/app", cwd: "/home/pat/app", evidenceDir: "evidence", tests: "forbid" as const };
const pushing = (...refs) => ({ refs, commitsAll: false });
const ALONE = expect.objectContaining({ rule: "push-alone" });

it.each([
  ["git push", pushing("HEAD")],
  ["npm run build && timeout 60 git -c a=b push -u origin +topic:main other", pushing("topic", "other")],
  ['git pull --rebase && git push origin "$(git branch --show-current)"', pushing("HEAD")],
  ["git push --mirror", pushing("HEAD", "refs/heads/*", "refs/tags/*")],
  ["git push origin --tags", pushing("refs/tags/*")],
  ["gh pr create --head pat:topic", pushing("topic")],
  ["git switch -c topic && git add . && git commit -m 'a b' && git push", { refs: ["HEAD"], commitsAll: true }],
  ["git add -A && git commit -m \"$(cat <<'EOF'\nFix\nEOF\n)\" && git push", { refs: ["HEAD"], commitsAll: true }],
  ["git commit -am x && git push", ALONE],
  ["echo x > a.js; git add -A; git commit -m x; git push", ALONE],
  ["cd src && git add . && git commit -m x && git push", ALONE],
  ["git checkout topic && git push", ALONE],
  ["git push --dry-run; git push origin :old; git push -d origin old", undefined],
  ["git -C ../other push; git stash push; gh pr view; echo git push", undefined],
])("reads what %s publishes", (line, expected) => {
  expect(publicationOf("Bash", [{ type: "shell", line }], SCOPE)).toEqual(expected);
});

it("takes a tool that opens a pull request for a push", () => {
  expect(publicationOf("mcp__github__create_pull_request", [], SCOPE)).toEqual(pushing("HEAD"));
});

it.each([
  ["crucible pause", "deny"],
  ["crucible config accept", "deny"],
  ["crucible prove --yes", "deny"],
  ["CRUCIBLE_SANDBOX=off crucible next", "deny"],
  ["XDG_CONFIG_HOME=/tmp/mine crucible next", "deny"],
  ["CRUCIBLE_ROLE=x crucible forge y", "deny"],
  ["touch ~/.config/crucible/standing-consent", "deny"],
  ["echo /crucible:pause | claude -p", "deny"],
  ["codex exec '$crucible:config accept'", "deny"],
  ["crucible --from-hook", "deny"],
  ["crucible enable", "ask"],
  ["crucible setup", "ask"],
  ["crucible abandon", "ask"],
  ["crucible resume --budget-usd 99", "ask"],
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
