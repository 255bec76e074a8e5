import { dirname, join } from "node:path";
import { expect, it } from "vitest";
import { findProgram } from "../../../src/process/find-program.ts";
import { engineProject, GREETS } from "../../support/engine.ts";
import { REPOSITORY } from "../../support/project.ts";
import { checkedProject, FILES } from "./support.ts";

/** `vacuous` passes on the old code, `real` fails there, and `unloadable` needs a file that the work adds. */
function javascript(opening) {
  const test = (title, condition) => `it("${title}", () => { if (!(${condition})) throw new Error("wrong"); });\n`;
  const old = `${opening}const shop = require("./shop.js");\n${test("old", "shop.total")}`;
  return [
    { "package.json": "{}", ".gitignore": "node_modules\n", "shop.js": "exports.total = 1;\n", "shop.test.js": old },
    {
      "shop.js": "exports.total = 2;\n",
      "fee.js": "exports.fee = 5;\n",
      "shop.test.js": `${old}${test("vacuous", "shop.total > 0")}${test("real", "shop.total === 2")}`,
      "fee.test.js": `${opening}require("./fee.js");\n${test("unloadable", "true")}`,
    },
  ];
}

const PYTHON = "import shop\ndef test_old(): assert shop.total\n";
const python = [
  { "shop.py": "total = 1\n", "test_shop.py": PYTHON },
  {
    "shop.py": "total = 2\n",
    "fee.py": "fee = 5\n",
    "test_shop.py": `${PYTHON}def test_vacuous(): assert shop.total > 0\ndef test_real(): assert shop.total == 2\n`,
    "test_fee.py": "import fee\ndef test_unloadable(): pass\n",
  },
];

const goTest = (name, wrong) => `func Test${name}(t *testing.T) { if ${wrong} { t.Fail() } }\n`;
const GO = `package shop\nimport "testing"\n${goTest("Old", "Total == 0")}`;
const go = [
  { "go.mod": "module shop\n\ngo 1.18\n", "shop.go": "package shop\nvar Total = 1\n", "shop_test.go": GO },
  {
    "shop.go": "package shop\nvar Total = 2\n",
    "shop_test.go": `${GO}${goTest("Vacuous", "Total < 0")}${goTest("Real", "Total != 2")}`,
    "fee.go": "package shop\nvar Fee = 5\n",
    "fee_test.go": `package shop\nimport "testing"\n${goTest("Unloadable", "Fee < 0")}`,
  },
];

const vitest = `${join(REPOSITORY, "node_modules/.bin/vitest")} run --globals`;

it.for([
  ["node", "node --test", javascript('const { it } = require("node:test");\n'), "vacuous"],
  ["jest", "jest", javascript(""), "shop.test.js > vacuous"],
  ["mocha", "mocha *.test.js", javascript(""), "vacuous"],
  ["node", vitest, javascript(""), "shop.test.js > vacuous"],
  ["pytest", "pytest", python, "test_shop.py > test_vacuous"],
  ["go", "go test -vet=off ./...", go, "shop > TestVacuous"],
] as const)(
  "with %s, `%s` names only the new test that passes on the old code",
  async ([program, run, trees, name], { skip }) => {
    const found = findProgram(program);
    skip(!found, `${program} is not installed`);
    const project = await checkedProject(trees[0], { checks: { tests: `PATH=$PATH:${dirname(found)}; ${run}` } });
    const { check, under } = await project.judge(trees[1], { triesNewTests: true });
    expect(check).toMatchObject({ passed: 4, passOnOldCode: { count: 1, names: [name] } });
    expect(under([]).against).toEqual([]);
  },
);

it("does not name an assertion of a Tape test that fails on the old code", async () => {
  const tape = (...tests) => `echo 'TAP version 13'\n${tests.join("")}`;
  const test = (title, ...conditions) =>
    `echo '# ${title}'\n${conditions.map((line, n) => `${line} && echo 'ok - a${n}' || echo 'not ok - a${n}'\n`).join("")}`;
  const old = test("old", "true");
  const project = await checkedProject(
    { total: "1\n", "test/tape.sh": tape(old) },
    { checks: { tests: "sh test/tape.sh" } },
  );
  const tests = tape(old, test("vacuous", "true"), test("real", "true", "grep -q 2 total"));
  const { check } = await project.judge({ total: "2\n", "test/tape.sh": tests }, { triesNewTests: true });
  expect(check).toMatchObject({ passed: 4, passOnOldCode: { count: 1, names: ["vacuous > a0"] } });
});

it("tells the judge, and refuses nothing", async () => {
  const config = { tests: "allow", checks: { tests: "sh run.sh" } };
  const project = await engineProject({ files: { ...FILES, "greet.sh": GREETS.hello }, config });
  project.write({ "greet.sh": GREETS.right, "test/greet.test.sh": 'check "it greets" sh greet.sh you\n' });
  expect((await project.prove()).status).toBe("COMPLETE");
  expect(project.callsTo("oracle")[0].brief).toContain('passing on the old code too: 1 test ("it greets")');
});
