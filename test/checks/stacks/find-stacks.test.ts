import { expect, it } from "vitest";
import { checksOf, findStacks, unrunTestFiles } from "../../../src/checks/stacks/find-stacks.ts";
import { openRepository } from "../../support/workspace.ts";

async function found(files) {
  const { project, keep } = await openRepository(files);
  const tree = await keep();
  const stacks = await findStacks(project, tree);
  return {
    checks: Object.fromEntries(checksOf(stacks).map(({ name, run }) => [name, run])),
    installs: stacks.map(({ install }) => install),
    unrun: await unrunTestFiles(project, tree, stacks),
  };
}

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
  ["a Makefile", { Makefile: "check: all\n\t./t\n" }, { tests: "make -k check" }],
  [
    "bare unittest files",
    { "tests/test_a.py": "import unittest\n" },
    { tests: "python3 -m unittest discover -v -s tests" },
  ],
  ["Bun's own runner", { "package.json": "{}", "bun.lock": "", "a.test.ts": "" }, { tests: "bun test" }],
  [
    "a Yarn workspace with no root script",
    {
      "package.json": manifest({}, { workspaces: ["*"] }),
      "yarn.lock": "# By Yarn\n\n__metadata:\n",
      "a/package.json": TESTED,
    },
    { tests: "yarn workspaces foreach --all --parallel --jobs 2 run test" },
  ],
  [
    "a runner that no script names",
    { "package.json": manifest({}, { devDependencies: { "@playwright/test": "1" } }), "tests/a.spec.ts": "" },
    { tests: "npx --no-install playwright test" },
  ],
  [
    "Vite",
    { "package.json": manifest({ build: "vite build" }, { devDependencies: { vite: "8" } }) },
    { build: "npm run build" },
  ],
  [
    "Next.js",
    { "package.json": manifest({ build: "next build" }, { dependencies: { next: "16.0.1" } }), "tsconfig.json": "" },
    { types: "npx --no-install next typegen && npx --no-install tsc --noEmit" },
  ],
  [
    "Poetry",
    { "pyproject.toml": "", "poetry.lock": "", "tests/test_a.py": "" },
    { tests: "poetry run python -m pytest" },
  ],
  [
    "Gradle's starter, whose package is called example",
    { "settings.gradle": "", "lib/src/test/java/org/example/LibraryTest.java": "" },
    { tests: "gradle --continue cleanTest test" },
  ],
  [
    "RSpec beside minitest",
    { Gemfile: "", "bin/rails": "", "spec/a_spec.rb": "", "test/a_test.rb": "" },
    { tests: "failed=0; bundle exec rspec || failed=1; bin/rails test || failed=1; exit $failed" },
  ],
  ["RSpec", { Gemfile: "", "spec/a_spec.rb": "" }, { tests: "bundle exec rspec" }],
  ["Rake", { Gemfile: "", Rakefile: "Rake::TestTask.new", "test/test_a.rb": "" }, { tests: "bundle exec rake test" }],
  [
    "Rails, with its scripts",
    { Gemfile: "", "bin/rails": "", "test/models/a_test.rb": "", "package.json": TESTED },
    { tests: "npm test", "tests-ruby": "bin/rails test" },
  ],
  [
    "PHPUnit",
    { "composer.json": '{"require-dev":{"phpunit/phpunit":"^12"}}', "phpunit.xml.dist": "", "tests/ATest.php": "" },
    { tests: "vendor/bin/phpunit" },
  ],
  [
    "CMake",
    { "CMakeLists.txt": "include(CTest)", "lib/CMakeLists.txt": "" },
    { tests: expect.stringMatching(/^cmake -S . -B build && cmake --build build .*&& ctest /) },
  ],
  [
    "Python tests beside a package's",
    { "package.json": TESTED, "tools/test_a.py": "" },
    { tests: "npm test", "tests-python": "python3 -m pytest" },
  ],
])("finds the checks of %s", async (_what, files, checks) => {
  expect(await found(files)).toEqual({ checks, unrun: [], installs: expect.anything() });
});

it("leaves out no package of many", async () => {
  const packages = Array.from({ length: 20 }, (_, number) => [`services/s${number}/package.json`, TESTED]);
  expect(Object.keys((await found(Object.fromEntries(packages))).checks)).toHaveLength(20);
});

it.each([
  ["the only tests", { "mix.exs": "", "test/a_test.exs": "", "test/data.json": "" }, ["test/a_test.exs"]],
  ["tests beside a suite", { "package.json": TESTED, "test/seed.py": "", "app/a_test.dart": "" }, ["app/a_test.dart"]],
  ["tests of templates", { "test/templates/a_test.exs": "" }, ["test/templates/a_test.exs"]],
  ["tests outside the package", { "web/package.json": TESTED, "api/a.test.js": "" }, ["api/a.test.js"]],
  ["none among samples", { "package.json": TESTED, "test/fixtures/a_test.go": "", "examples/a_test.go": "" }, []],
])("knows which files no command runs: %s", async (_what, files, unrun) => {
  expect((await found(files)).unrun).toEqual(unrun);
});

it("says how to install each stack once, from the root", async () => {
  const files = {
    "package.json": manifest({}, { workspaces: ["web"] }),
    "package-lock.json": "",
    "web/package.json": TESTED,
    "api/requirements.txt": "",
    "api/test_a.py": "",
    "api/.venv/bin/python": "",
  };
  expect((await found(files)).installs).toEqual([
    "npm ci",
    "cd api && python3 -m venv .venv && .venv/bin/python -m pip install -r requirements.txt pytest",
  ]);
});
