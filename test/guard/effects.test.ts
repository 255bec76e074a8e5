import { build } from "esbuild";
import { runInNewContext } from "node:vm";
import { describe, expect, it } from "vitest";
import { judgeToolEffects } from "../../src/guard/effects.ts";
import { isSource, testArtifactKind } from "../../src/guard/testing/test-paths.ts";
import { canWrite, judgeToolCall } from "./claude-calls.ts";

const scope = { root: "/app", cwd: "/app", evidenceDir: "evidence", tests: "forbid" as const };

function outcome(tool: string, input: Record<string, unknown>) {
  const result = judgeToolCall({ tool, input }, scope);
  return result.decision === "deny" ? result.rule : result.decision;
}

describe("test paths", () => {
  it("knows each ecosystem's tests, mocks and fixtures", () => {
    const paths = `a.test.mjs app/a.e2e-spec.ts e2e/login.ts test.js app/test_a.py app/a_test.py spec/models/a.rb lib/a_spec.rb
      src/tests.rs src/commonTest/A.kt src/FooTest.java src/OrderIT.java AppTests/A.swift Api.UnitTests/A.cs lib/a_test.exs
      integration_test/a.dart src/a_unittest.cc t/a.t features/a.feature src/mocks/handlers.ts db/store_mock.go MockClock.java
      FakeUserRepository.kt src/api.stub.ts stubs/pay.js user.fixture.json jest.config.ts pytest.ini src\\__tests__\\a.js
      tests/app/src/main/java/A.java app/__tests__/a/page.tsx`;
    expect(paths.split(/\s+/).filter((path) => !testArtifactKind(path))).toEqual([]);
  });

  it("takes only the project's own code for source", () => {
    expect(["a.js", "a.txt", "node_modules/a/a.js"].filter(isSource)).toEqual(["a.js"]);
  });

  it("leaves their lookalikes alone", () => {
    const paths = `.env.test tsconfig.spec.json docker-compose.test.yml .github/workflows/test.yml app.spec api.spec.json spec/a.md
      config/environments/test.rb src/commands/test.ts src/spec/parser.ts k8s/pod_spec.go PodSpec.kt src/ab_test.py ABTest.java
      src/ab-tests/a.ts docs/tests/plan.md stubs/a.pyi stubs/model.stub fake_news.py src/mockup.ts Mockingbird.java GIT.java
      src/inspect.ts src/latest.ts locales/app.cy.json src/features/a.ts node_modules/a/test/a.js src/models/fixture.ts
      src/main/resources/mocks.xml app/fixtures/page.tsx`;
    expect(paths.split(/\s+/).filter(testArtifactKind)).toEqual([]);
  });
});

describe("judgeToolCall", () => {
  it.each([
    ["allow", "Write", { file_path: "/tmp/tests/a.py" }],
    ["allow", "Write", { file_path: "/app-two/evidence/a" }],
    ["allow", "Write", { file_path: 7 }],
    ["allow", "Read", { file_path: "/app/tests/a.py" }],
    ["evidence", "Write", { file_path: "/app\\evidence\\a" }],
    ["test-code", "Write", { file_path: "/app/a.js", content: "jest.mock('./db');" }],
    ["allow", "Write", { file_path: "/app/a.js", content: "// jest.mock('./db');" }],
    ["allow", "Edit", { file_path: "/app/a.rs", old_string: "#[cfg(test)]", new_string: "fn a() {}\n#[cfg(test)]" }],
    ["test-install", "Edit", { file_path: "/app/package.json", old_string: "{", new_string: '{ "jest": "^29",' }],
    ["allow", "Write", { file_path: "/app/package.json", content: '{ "jest": "^29" }' }],
    ["off-switch", "Write", { file_path: "/home/pat/.claude/settings.json", content: '{"disableAllHooks": true}' }],
    ["off-switch", "Edit", { file_path: "/app/.claude/settings.json", new_string: '"crucible@local": false' }],
    ["allow", "Write", { file_path: "/app/.claude/settings.json", content: '{"disableAllHooks": false}' }],
    ["off-switch", "Write", { file_path: "/app/.codex/config.toml", content: "hooks = false" }],
    ["allow", "Write", { file_path: "/app/README.md", content: '"disableAllHooks": true' }],
    ["off-switch", "Skill", { skill: "crucible:disable" }],
    ["settings", "Skill", { skill: "crucible:config" }],
    ["allow", "Skill", { skill: "crucible:status" }],
    ["test-run", "Monitor", { command: "npm test" }],
    ["test-file", "mcp__fs__write_file", { path: "tests/a.py" }],
    ["evidence", "mcp__fs__moveFile", { source: "evidence/a", destination: "/tmp/a" }],
    ["state", "mcp__fs__edit_files", { files: [{ path: ".crucible/config.json" }] }],
    ["allow", "mcp__fs__copy_file", { source: "evidence/a", destination: "/tmp/a" }],
    ["allow", "mcp__fs__read_file", { path: "evidence/a" }],
    ["allow", "mcp__fs__get_edit_history", { path: "evidence/a" }],
    ["allow", "mcp__fs__write_file", { path: "test" }],
    ["test-file", "mcp__fs__create_directory", { path: "test" }],
    ["allow", "mcp__fs__delete_file", { path: "tests/a.py" }],
    ["allow", "mcp__tracker__create_issue", { title: "tests/a.py" }],
    ["test-file", "PowerShell", { command: "Set-Content -Path tests\\a.py -Value 'x'" }],
    ["state", "PowerShell", { command: "if ($true) { Remove-Item -Force .crucible\\active }" }],
    ["test-run", "PowerShell", { command: "cd web; & npm.cmd test" }],
    ["off-switch", "PowerShell", { command: "$env:CRUCIBLE_DISABLE = 1" }],
    ["allow", "PowerShell", { command: "Get-Content tests\\a.py | Set-Content a.txt -Value 'tests/a.py'" }],
    ["test-code", "Bash", { command: "echo 'jest.mock(1)' > a.js" }],
    ["allow", "Bash", { command: "echo 'jest.mock(1)' > a.txt 2> a.js" }],
    ["allow", "Bash", { command: "gh plugin remove crucible" }],
    ["ask", "Bash", { command: "crucible approve" }],
    ["ask", "Bash", { command: "cd src && npx crucible abandon" }],
    ["ask", "Bash", { command: "crucible forge x --plan=plan.md" }],
    ["ask", "Bash", { command: "crucible forge x --exec 'make'" }],
    ["consent-flag", "Bash", { command: "crucible approve; crucible resume --yes" }],
  ])("gives %s for %s %j", (expected, tool, input) => expect(outcome(tool, input)).toBe(expected));

  it("denies a call that would need consent too, and judges a line in the folder where it runs", () => {
    const decided = (...effects) =>
      judgeToolEffects(
        effects.map((effect) => ({ type: "shell", ...effect })),
        scope,
      );
    expect(decided({ line: "crucible approve" }, { line: "pytest" })).toMatchObject({ rule: "test-run" });
    expect(decided({ line: "touch a", folder: "evidence" })).toMatchObject({ rule: "evidence" });
  });

  it("lets a file of the product be run, though it is named like a test", () => {
    const call = { tool: "Bash", input: { command: "python speed_test.py" } };
    expect(judgeToolCall(call, scope)).toMatchObject({ rule: "test-run" });
    expect(judgeToolCall(call, { ...scope, isProduct: () => true })).toEqual({ decision: "allow" });
  });

  it("reads a source file that is one huge string", () => {
    const content = `const data = \`\n${`${"a".repeat(999)}\n`.repeat(20_000)}\`;\njest.mock("a");`;
    expect(outcome("Write", { file_path: "/app/a.js", content })).toBe("test-code");
  });

  it("decides where there is no Node", async () => {
    const { outputFiles } = await build({
      entryPoints: ["test/guard/claude-calls.ts"],
      bundle: true,
      write: false,
      platform: "neutral",
      format: "iife",
      globalName: "guard",
    });
    const call = { tool: "Bash", input: { command: "bash -c $'py\\x74est'" } };
    expect(
      runInNewContext(`${outputFiles[0].text}; guard.judgeToolCall(call, scope).rule`, {
        call,
        scope,
        TextDecoder,
        TextEncoder,
      }),
    ).toBe("test-run");
  });
});

describe("canWrite", () => {
  it.each([
    [false, "Read", undefined],
    [false, "mcp__fs__list_directory", undefined],
    [false, "Bash", "git status && grep -r a . 2>/dev/null | head"],
    [true, "Edit", undefined],
    [true, "Agent", undefined],
    [true, "mcp__db__run", undefined],
    [true, "Bash", "echo a > b"],
    [true, "Bash", "find . -delete"],
    [true, "Bash", "cat $(./generate)"],
    [true, "Bash", "$TOOL"],
    [true, "Bash", "bash ./test"],
    [true, "Bash", "git pull"],
  ])("is %s for %s %s", (expected, tool, command) => expect(canWrite({ tool, input: { command } })).toBe(expected));
});

it("does not take another project's run.js for Crucible", () => {
  expect(outcome("Bash", { command: "node scripts/run.js forge task --yes" })).toBe("allow");
  expect(outcome("Bash", { command: "node /opt/crucible/bin/run.js forge task --yes" })).not.toBe("allow");
});
