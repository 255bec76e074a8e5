import { expect, it } from "vitest";
import { contractSchema } from "../../machines/schemas/plan.ts";
import { usesBase } from "../../src/checks/plan-scripts.ts";
import { scratchFolder, writeFiles } from "../support/project.ts";

function isUsedBy(run, files, more = {}) {
  const root = scratchFolder();
  writeFiles(root, files);
  const contract = contractSchema.parse({ criteria: [{ id: "A", claim: "It holds", kind: "change", run, ...more }] });
  return usesBase({ root, contract, files: new Set(Object.keys(files)) });
}

it.each([
  ["the plan", 'diff "$BASE/out" out', {}],
  ["a script two levels down", "sh bin/a", { "bin/a": 'sh "$(dirname "$0")/lib/b"', "bin/lib/b": 'cd "${BASE:?}"' }],
  ["a script that a variable leads to", "sh bin/a", { "bin/a": "sh $HERE/b.sh", "bin/b.sh": "cd $BASE" }],
  ["a package script", "npm run b", { "package.json": '"b": "sh b.sh"', "b.sh": "cd $BASE" }],
  ["a program that the plan names", "python3 a.py", { "a.py": 'os.environ.get("BASE")' }],
])("is set for %s", (_user, run, files) => expect(isUsedBy(run, files)).toBe(true));

it("is set for a script in the check's own folder", () => {
  expect(isUsedBy("sh a.sh", { "api/a.sh": "cd $BASE" }, { cwd: "api" })).toBe(true);
});

it.each([
  ["gives it a value", "a.sh", 'BASE=http://localhost\ncurl "$BASE"'],
  ["falls back on an address", "a.sh", 'curl "${BASE:-http://localhost}"'],
  ["falls back on the site's root", "a.js", "const base = process.env.BASE || '/';"],
  ["imports a constant of that name", "a.js", 'import { BASE } from "x"; fetch(`${BASE}/a`);'],
])("is not set for a file that %s", (_how, path, text) => {
  expect(isUsedBy(`./${path}`, { [path]: text })).toBe(false);
});
