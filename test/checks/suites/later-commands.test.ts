import { expect, it } from "vitest";
import { skippedAfterTests } from "../../../src/checks/suites/later-commands.ts";
import { scratchFolder, writeFiles } from "../../support/project.ts";

const manifest = (scripts) => JSON.stringify({ scripts });
const PACKAGES = {
  "packages/shop/package.json": manifest({ test: "jest && eslint .", build: "tsc && cp a b" }),
  "packages/node_modules/dep/package.json": manifest({ unit: "jest && theirs" }),
};
const MAKEFILE = { Makefile: "test:\n\t@pytest\n\t@ruff check\n\nunit:\n\tpytest\n\nall: unit lint\n" };

function skipped(line, files) {
  const root = scratchFolder();
  writeFiles(root, files);
  return skippedAfterTests(root, line);
}

it.each([
  ["jest && eslint .", {}, "eslint ."],
  ["tsc && jest && eslint .", {}, "eslint ."],
  ["tsc && jest | tee log && eslint .", {}, "eslint ."],
  ["./unknown-runner && ./lint", {}, "./lint"],
  ["npm test", { "package.json": manifest({ test: "jest && eslint ." }) }, "eslint ."],
  ["npm test", { "package.json": manifest({ test: "npm run unit", unit: "jest", posttest: "tsc" }) }, "tsc"],
  ["npm test && eslint .", { "package.json": manifest({ test: "jest" }) }, "eslint ."],
  ["npm run --workspaces test", PACKAGES, "eslint ."],
  ["make -k test", MAKEFILE, "ruff check"],
  ["make all", MAKEFILE, "make lint"],
  ["just test", { justfile: "@test *flags:\n    pytest {{flags}}\n    ruff check\n" }, "ruff check"],
  ["just all", { Justfile: "all: unit lint\n" }, "just lint"],
  ["tox -e py", { "tox.ini": "[testenv]\ncommands =\n    pytest {posargs}\n    mypy .\n" }, "mypy ."],
  ["sh all.sh", { "all.sh": "#!/bin/sh\nset -eu\n\npytest \\\n  -q\nruff check\n" }, "ruff check"],
])("finds what a failing test keeps from running in `%s`", (line, files, command) => {
  expect(skipped(line, files)).toBe(command);
});

it.each([
  ["jest", PACKAGES],
  ["./run test", { ...PACKAGES, ...MAKEFILE }],
  ["cd app && tsc && jest && echo done", {}],
  ["npm test", { "package.json": manifest({ test: "npm test" }) }],
  ["npm run --workspaces unit", PACKAGES],
  ["make unit", MAKEFILE],
  ["tox", {}],
  ["tox", { "tox.ini": "[testenv]\ncommands = pytest\ndeps =\n    pytest\n    mypy\n" }],
  ["sh all.sh", { "all.sh": "pytest\nruff check\n" }],
  ["sh all.sh", { "all.sh": "set -e\npytest\necho done\n" }],
  ["cat notes.txt", { "notes.txt": "set -e\npytest\nruff check\n" }],
])("finds nothing in `%s`", (line, files) => {
  expect(skipped(line, files)).toBeUndefined();
});
