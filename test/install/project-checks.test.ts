import { expect, it } from "vitest";
import { findProjectChecks, tryProjectChecks } from "../../src/install/project-checks.ts";
import { openRepository } from "../support/workspace.ts";

const manifest = (scripts, more = {}) => JSON.stringify({ scripts, ...more });
const TESTED = manifest({ test: "jest" });

it.each([
  ["npm's placeholder", { "package.json": manifest({ test: 'echo "Error: no test specified" && exit 1' }) }, {}],
  [
    "a package saved with a BOM",
    { "package.json": `\uFEFF${manifest({ test: "jest", lint: "eslint", typecheck: "tsc" })}`, "yarn.lock": "" },
    { lint: "yarn run lint", types: "yarn run typecheck", tests: "yarn test" },
  ],
  [
    "a workspace",
    { "package.json": manifest({}, { workspaces: ["packages/*"] }), "packages/a/package.json": TESTED },
    { tests: "npm run --workspaces --if-present test" },
  ],
  [
    "a monorepo of several languages",
    {
      "my web/package.json": TESTED,
      "services/api/go.mod": "",
      "services/api/a_test.go": "",
      "ml/pyproject.toml": "",
      "ml/tests/test_a.py": "",
      "Cargo.toml": "",
      "crates/a/Cargo.toml": "",
      "crates/a/src/lib.rs": "",
      "examples/demo/package.json": TESTED,
      "test/fixtures/app/package.json": TESTED,
    },
    {
      tests: "cargo test --workspace --no-fail-fast",
      "tests-my-web": "cd 'my web' && npm test",
      "tests-services-api": "cd services/api && go test ./...",
      "tests-ml": "cd ml && python3 -m pytest",
    },
  ],
  ["bare node:test files", { "a.test.mjs": 'import "node:test";' }, { tests: "node --test" }],
  ["a Makefile", { Makefile: "check: all\n\t./t\n" }, { tests: "make check" }],
  [
    "bare unittest files",
    { "tests/test_a.py": "import unittest\n" },
    { tests: "python3 -m unittest discover -v -s tests" },
  ],
])("finds the checks of %s", async (_what, files, expected) => {
  expect(await findProjectChecks((await openRepository(files)).project)).toEqual(expected);
});

it("tries each check once, and says what it came to", async () => {
  const { project } = await openRepository({ "out.tap": "ok 1\nnot ok 2\n1..2\n" });
  const found = { lint: "test -e out.tap", tests: "cat out.tap; exit 1", types: "no-such-checker" };
  const { checks, tried } = await tryProjectChecks(project, found);
  expect(checks).toEqual(found);
  expect(tried).toMatchObject([
    { outcome: "passes" },
    { outcome: "some-fail", summary: expect.stringContaining("1 of 2 tests pass") },
    { outcome: "passes-nothing", summary: expect.stringContaining("no-such-checker") },
  ]);
});
