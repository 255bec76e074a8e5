// Pairs that differ in one detail, so that each half of a rule is shown to matter.
import { expect, it } from "vitest";
import { testArtifactKind } from "../../src/guard/testing/test-paths.ts";
import { canWrite, judgeToolCall } from "./claude-calls.ts";

function outcome(tool, input, tests = "forbid") {
  const result = judgeToolCall({ tool, input }, { root: "/app", cwd: "/app", evidenceDir: "evidence", tests });
  return result.decision === "deny" ? result.rule : result.decision;
}

const HOOKS_OFF = `'{"disableAllHooks": true}'`;

// The lines are data and are never run.
it.each([
  ["off-switch", `echo ${HOOKS_OFF} > .claude/settings.json`],
  ["allow", `echo ${HOOKS_OFF} > notes.md`],
  ["allow", "echo '{}' > .claude/settings.json"],
  ["off-switch", `claude --settings ${HOOKS_OFF}`],
  ["allow", `linter --settings ${HOOKS_OFF}`],
  ["allow", `claude -p ${HOOKS_OFF}`],
  ["allow", "claude --settings '{}'"],
  ["off-switch", "npm uninstall crucible"],
  ["allow", "npm view crucible"],
  ["allow", "docker rm crucible"],
  ["off-switch", "CRUCIBLE_ROLE=executor crucible next"],
  ["off-switch", "CLAUDE_CODE_SESSION_ID=other crucible next"],
  ["allow", "NO_COLOR=1 crucible next"],
  ["slash-command", "claude -p '/crucible:forge it --yes'"],
  ["allow", "claude -p '/crucible:forge it'"],
  ["allow", "claude -p 'add a --yes flag'"],
  ["consent-flag", "crucible forge --help --yes"],
  ["allow", "crucible forge --help --plan plan.md"],
  ["settings", "cd /opt/crucible && node bin/run.js config set tests allow"],
  ["allow", "cd /opt/other && node bin/run.js config set tests allow"],
  ["settings", "yarn crucible config set tests allow"],
  ["slash-command", "cd web && claude -p /crucible:disable"],
  ["allow", "claude plugin install crucible"],
  ["off-switch", "crucible setup --uninstall"],
  ["allow", "crucible status --uninstall"],
  ["settings", "crucible stack-new app --tests allow"],
  ["allow", "crucible status --tests allow"],
  ["ask", "crucible resume --budget-usd 9"],
  ["allow", "crucible resume"],
  ["allow", "crucible forge it --budget-usd 9"],
  ["test-code", "echo 'jest.mock(a);' > a.js"],
  ["allow", "./translate 'jest.mock(a);' > a.js"],
  ["test-run", "python -m tests.test_a"],
  ["test-run", "python tests/test_a.py"],
  ["allow", "python /tmp/tests/test_a.py"],
])("gives %s for %s", (expected, command) => expect(outcome("Bash", { command })).toBe(expected));

it.each([
  ["slash-command", "CronCreate", { prompt: "/crucible:disable" }, "forbid"],
  ["allow", "CronCreate", { prompt: "Check the build" }, "forbid"],
  ["allow", "WebFetch", { prompt: "/crucible:disable" }, "forbid"],
  ["allow", "Other", { skill: "crucible:disable" }, "forbid"],
  ["test-code", "Write", { file_path: "/app/a.js", content: "jest.mock('a');" }, "run"],
  ["allow", "Write", { file_path: "/app/a.js", content: "jest.mock('a');" }, "allow"],
  ["evidence", "mcp__fs__write_file", { dir: null, file: 7, path: "evidence/a" }, "forbid"],
])("gives %s for %s %j under %s", (expected, tool, input, tests) => expect(outcome(tool, input, tests)).toBe(expected));

it.each([
  [true, "mcp__fs__find_and_replace", undefined],
  [false, "Bash", "find . -name a"],
  [true, "Bash", "find . -name a -fls list"],
  [false, "Bash", "git status"],
  [true, "Bash", "./deploy status"],
])("canWrite is %s for %s %s", (expected, tool, command) => {
  expect(canWrite({ tool, input: { command } })).toBe(expected);
});

it("tells an A/B test from the tests of one", () => {
  const paths = ["src/ab_test.py", "src/test_ab_test.py", "src/ab_test.spec.ts", "src/ab_test.go"];
  expect(paths.map(testArtifactKind)).toEqual([undefined, "test file", "test file", "test file"]);
});

it.each([
  ["a.js.snap", "snapshot"],
  ["src/testUtils.ts", "test file"],
  ["docs/tests/a.py", "test file"],
  ["tests/notes.md", "test file"],
  ["api.mock.md", undefined],
])("takes %s for a %s", (path, kind) => expect(testArtifactKind(path)).toBe(kind));

it("lets the agent name a real verifier, but not a command of its own", () => {
  const naming = (backend) => outcome("Bash", { command: `crucible review --verifier ${backend}` });
  expect(naming("codex")).toBe("allow");
  expect(naming("cmd:true")).not.toBe("allow");
});
