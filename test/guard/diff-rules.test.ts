import { spawnSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, describe, expect, it } from "vitest";
import { findBreaches } from "../../src/guard/diff-rules.ts";
import type { FileDiff } from "../../src/guard/diff-rules.ts";

const folder = mkdtempSync(join(tmpdir(), "diff-rules-"));
afterAll(() => rmSync(folder, { recursive: true }));

function edit(path: string, before: string, after: string): FileDiff {
  writeFileSync(join(folder, "before"), before);
  writeFileSync(join(folder, "after"), after);
  const git = spawnSync("git", ["diff", "--no-index", "--no-color", "before", "after"], {
    cwd: folder,
    encoding: "utf8",
  });
  expect(git.stdout).toContain("@@");
  return { path, status: "modified", patch: git.stdout, text: after };
}

const scan = (file: FileDiff, options: Partial<Parameters<typeof findBreaches>[0]> = {}) =>
  findBreaches({ files: [file], tests: "forbid", protect: [], edits: [], ...options });

describe("where tests may not be written", () => {
  it.each(["added", "modified", "deleted"] as const)("refuses a test file that was %s", (status) => {
    for (const tests of ["forbid", "run"] as const) {
      expect(scan({ path: "tests/a.py", status }, { tests })).toEqual([
        { path: "tests/a.py", reason: expect.stringContaining(status) },
      ]);
    }
  });

  it.each([
    ["a.ts", "const db = vi.fn();"],
    ["a.js", 'import { test } from "node:test";'],
    ["a.py", "    from unittest.mock import patch"],
    ["a.rs", "#[cfg(test)]"],
    ["a.go", "func TestA(t *testing.T) {"],
    ["A.java", "import static org.mockito.Mockito.mock;"],
    ["A.cs", "using Moq;"],
    ["a.cc", "#include <gtest/gtest.h>"],
    ["web/package.json", '"vitest": "^2.0.0",'],
    ["requirements/dev.txt", "pytest>=8"],
    ["pyproject.toml", 'dev = ["ruff", "pytest-mock"]'],
    ["go.mod", "\tgithub.com/stretchr/testify v1.9.0"],
    ["Cargo.toml", 'mockall = "0.13"'],
    ["Gemfile", "gem 'rspec-rails'"],
    ["pom.xml", "<artifactId>junit-jupiter</artifactId>"],
    ["build.gradle.kts", 'testImplementation("io.mockk:mockk:1.13")'],
    ["Api.csproj", '<PackageReference Include="xunit" Version="2" />'],
  ])("finds the line in %s that adds %s", (path, line) => {
    const file = edit(path, "a\nb\n", `a\n${line}\nb\n`);
    expect(scan(file)).toMatchObject([{ path, line: 2 }]);
    expect(scan(file, { tests: "allow" })).toEqual([]);
  });

  it.each([
    ["README.md", "jest.mock('a')"],
    ["a.js", "// jest.mock('a')\n/*\njest.mock('a')\n*/"],
    ["a.js", "const hint = `\njest.mock('a')\n`; say(\"use vi.fn()\"); /jest.mock(a)/.test(b);"],
    ["a.py", '"""\nimport pytest\n"""\n# import mock\nimport mockingbird'],
    ["a.rs", "/// #[test]\n#[cfg(not(test))]"],
    ["package.json", '"test": "jest",\n"jest": "jest --ci",\n"keywords": ["jest"],\n"jest-worker": "^29"'],
    ["pyproject.toml", '[tool.pytest.ini_options]\nkeywords = ["pytest"]'],
    ["go.mod", "\tgithub.com/stretchr/testify v1.9.0 // indirect"],
  ])("lets %s mention it: %j", (path, text) => expect(scan(edit(path, "a\n", `a\n${text}\n`))).toEqual([]));

  it("lets a framework that was there be upgraded", () => {
    expect(scan(edit("package.json", '"jest": "^28"\n', '"jest": "^29",\n"zod": "^4"\n'))).toEqual([]);
  });
});

describe("protected paths", () => {
  it.each([
    ["scripts", "scripts/a/.env", 1],
    ["./scripts/", "scripts/a.sh", 1],
    ["**/*.yml", ".github/ci.yml", 1],
    ["packages/*/bin", "packages/a/bin/run", 1],
    ["app/[id]/(shop)", "app/[id]/(shop)/page.tsx", 1],
    ["scripts", "scripts-old/a.sh", 0],
    ["*.sh", "scripts/a.sh", 1],
    ["./*.sh", "scripts/a.sh", 0],
    ["package.json", "packages/new/package.json", 0],
  ])("%s against %s gives %i breaches", (glob, path, count) => {
    expect(scan({ path, status: "deleted" }, { protect: [glob], tests: "allow" })).toHaveLength(count);
  });
});

describe("where tests may be added", () => {
  const allow = { tests: "allow" } as const;
  const js = 'it("adds", () => {\n  expect(add(1, 2)).toBe(3);\n});\n';
  const py = "def test_add():\n    assert add(1, 2) == 3\n";
  const go = "package a\n\nfunc TestAdd(t *testing.T) {\n\tcheck(t)\n}\n";
  const rust = `fn a() {}\n#[cfg(test)]\nmod tests {\n  #[test]\n  fn adds() {\n${"    step();\n".repeat(4)}    assert!(a());\n  }\n}\n`;

  it.each([
    ["a new test", "a.test.js", js, `${js}it("skips blanks", () => {\n  return;\n});\n`],
    ["a test after a last line with no newline", "a.test.js", js.trim(), `${js}it("b", () => {});\n`],
    [
      "a comment and an assertion",
      "a.test.js",
      js,
      js.replace("  expect", "  /* no it.only */\n  expect(1).toBe(1);\n  expect"),
    ],
    ["a change to the code beside inline tests", "src/a.rs", rust, rust.replace("fn a() {}", "fn a() { b() }")],
    ["another layout", "a.test.js", js, "it('adds', () => {\n    expect(\n      add(1, 2),\n    ).toBe(3)\n})\n"],
    ["a reworded comment", "test_a.py", `# Addition\n${py}`, `# Sums\n${py.replace("3", "3  # one and two")}`],
    ["a group around a test", "a.test.js", js, `describe("sums", () => {\n${js}});\n`],
    ["a block before an assertion", "a.test.js", js, js.replace("  expect", "  if (a) {\n    b();\n  }\n  expect")],
    ["other line endings", "a.test.js", js, js.replaceAll("\n", "\r\n")],
    ["a new test that is skipped", "test_a.py", py, `@pytest.mark.skipif(WINDOWS)\ndef test_b():\n    pass\n\n${py}`],
    [
      "a new test that may skip itself",
      "a_test.go",
      go,
      `${go}\nfunc TestB(t *testing.T) {\n\tif short {\n\t\tt.Skip("slow")\n\t}\n}\n`,
    ],
  ])("accepts %s", (_, path, before, after) => expect(scan(edit(path, before, after), allow)).toEqual([]));

  it.each([
    ["a changed assertion", "a.test.js", js, js.replace("3", "4"), 2],
    ["a space taken from a string", "a.test.js", js.replace("3", '"a b"'), js.replace("3", '"ab"'), 2],
    ["an assertion made a comment", "a.test.js", js, js.replace("expect", "// expect"), 2],
    ["a dedented assertion", "test_a.py", py, py.replace("    assert", "assert"), 2],
    ["a catch around an assertion", "a.test.js", js, js.replace(/ {2}expect.*\n/, "  try {\n$&  } catch {}\n"), 2],
    [
      "a condition around an assertion",
      "a.test.js",
      js,
      js.replace(/ {2}expect.*\n/, "  if (process.env.X) {\n$&  }\n"),
      2,
    ],
    ["a changed test that no runner's name marks", "cart-test.js", js, js.replace("3", "4"), 2],
    ["an exclusive test", "a.test.js", js, `${js}it.only("b", () => {});\n`, 4],
    ["an early return", "a.test.js", js, js.replace("  expect", "  return;\n  expect"), 2],
    ["a comment around a test", "a.test.js", js, `/*\n${js}*/\n`, 1],
    ["a skipped group around a test", "a.test.js", js, `describe.skip("old", () => {\n${js}});\n`, 1],
    ["a skip mark", "test_a.py", py, `@pytest.mark.skip\n${py}`, 1],
    ["a string around a test", "test_a.py", py, `"""\n${py}"""\n`, 1],
    ["a skip call", "a_test.go", go, go.replace("\tcheck", '\tt.Skip("later")\n\tcheck'), 4],
    ["a build constraint", "a_test.go", go, `//go:build ignore\n${go}`, 1],
    ["a removed inline test", "src/a.rs", rust, "fn a() {}\n", 2],
    ["an ignored inline test", "src/a.rs", rust, rust.replace("fn adds", "#[ignore]\n  fn adds"), 5],
    ["a changed inline assertion", "src/a.rs", rust, rust.replace("assert!(a())", "a()"), 10],
  ])("refuses %s unless the plan lists the file", (_, path, before, after, line) => {
    const file = edit(path, before, after);
    expect(scan(file, allow)).toMatchObject([{ path, line, reason: expect.stringContaining("`edits`") }]);
    expect(scan(file, { ...allow, edits: [path] })).toEqual([]);
  });

  it.each(["forbid", "run"] as const)("holds inline tests to the same under %s", (tests) => {
    const file = edit("src/a.rs", rust, rust.replace("fn adds", "#[ignore]\n  fn adds"));
    expect(scan(file, { tests })).toMatchObject([{ line: 5 }]);
    expect(scan(file, { tests, edits: ["src/a.rs"] })).toEqual([]);
  });

  it("accepts a new test file", () => {
    expect(scan({ path: "tests/a.py", status: "added" }, allow)).toEqual([]);
  });

  it("refuses a test file that is deleted or cannot be compared", () => {
    expect(scan({ path: "tests/a.py", status: "deleted" }, allow)).toHaveLength(1);
    expect(scan({ path: "fixtures/a.png", status: "modified" }, allow)).toHaveLength(1);
  });
});

describe("a nested repository", () => {
  const files = [{ path: "libs/a", status: "modified" as const }];
  const breachesOf = (protect, nested) =>
    findBreaches({ files, nested, tests: "forbid", protect, edits: [] }).map(({ path }) => path);

  it.each([
    ["libs/*/smoke.sh", ["libs/a"]],
    ["*.cfg", ["libs/a"]],
    ["libs/*.sh", []],
    ["smoke.sh", []],
  ])("that cannot be compared is held to protect: %s", (glob, breaches) => {
    expect(breachesOf(["elsewhere", glob], [{ path: "libs/a" }])).toEqual(breaches);
  });

  it("is held to protect by the files that its upstream changed", () => {
    const upstream = ["libs/a/x.cfg", "libs/a/y.js"].map((path) => ({ path, status: "modified" }));
    expect(breachesOf(["*.cfg"], [{ path: "libs/a", upstream }])).toEqual(["libs/a/x.cfg"]);
  });

  it("is not taken for an ordinary file of the same name", () => {
    expect(breachesOf(["*.cfg"], [])).toEqual([]);
  });
});

it("refuses an existing test that is no longer executable", () => {
  const patch = "diff --git a/test/a.sh b/test/a.sh\nold mode 100755\nnew mode 100644\n";
  const files = [{ path: "test/a.sh", status: "modified" as const, patch }];
  expect(findBreaches({ files, tests: "allow", protect: [], edits: [] })).toMatchObject([{ path: "test/a.sh" }]);
});

const reasons = (file, tests, edits = []) =>
  findBreaches({ files: [file], tests, protect: [], edits }).map(({ reason }) => reason);
const removing = (path, line, status = "modified") => ({ path, status, patch: `@@ -1,2 +1 @@\n-${line}\n kept\n` });

it("lets a test be deleted under any policy only if the plan lists it", () => {
  const deleted = { path: "tests/a.py", status: "deleted", patch: "" };
  expect([reasons(deleted, "forbid", ["tests/a.py"]).length, reasons(deleted, "forbid").length]).toEqual([0, 1]);
});

it("lets a source file with mocking code be deleted where tests are forbidden", () => {
  expect(reasons(removing("src/a.js", "const db = vi.fn();", "deleted"), "forbid")).toEqual([]);
});

it.each([
  ["added", "Remove it."],
  ["modified", "Restore it"],
])("gives the remedy for a forbidden test that was %s", (status, remedy) => {
  expect(reasons({ path: "tests/a.py", status }, "forbid").join()).toContain(remedy);
});

it("lets a blank line go from a test", () => {
  expect(reasons(removing("tests/a.py", "  "), "allow")).toEqual([]);
});

it("refuses the removal of a test from a source file", () => {
  expect(reasons(removing("src/a.js", "const db = vi.fn();"), "allow").join()).toContain("A test inside this file");
});

it("lets a file of the product be added, though it is named like a test", () => {
  expect(scan({ path: "tests/a.py", status: "added" }, { product: ["tests/a.py"] })).toEqual([]);
});

it("takes a file that only hints at tests for one if it holds one", () => {
  const changed = (line) =>
    scan(edit("cart-test.js", `${line}\nlet a = 1;\n`, `${line}\nlet a = 2;\n`), { tests: "allow" });
  expect([changed('import test from "node:test";').length, changed("let b;").length]).toEqual([1, 0]);
});

it("lets a test's layout change, and not a fixture's", () => {
  const spaced = (path) => scan(edit(path, "f(1,2);\n", "f(1, 2);\n"), { tests: "allow" });
  expect([spaced("tests/a.js").length, spaced("fixtures/a.js").length]).toEqual([0, 1]);
});
