import { spawnSync } from "node:child_process";
import { join } from "node:path";
import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { readJunit } from "../../../src/checks/suites/junit.ts";
import { readPrintedTests } from "../../../src/checks/suites/printed-tests.ts";
import { REPOSITORY } from "../../support/project.ts";
import { pass } from "../support.ts";

const isInstalled = (program) => spawnSync("sh", ["-c", `command -v ${program}`]).status === 0;

const SPEC = `describe("cart", () => {
  it("adds", () => {});
  it("rounds", () => { throw new Error("off by one"); });
  it.skip("ships", () => {});
});\n`;
const NODE = { "cart.test.js": `const { describe, it } = require("node:test");\n${SPEC}` };
const GO = {
  "go.mod": "module shop\n\ngo 1.18\n",
  "cart_test.go": `package shop
import "testing"
func TestAdds(t *testing.T) {}
func TestRounds(t *testing.T) { t.Fatal("off by one") }
func TestShips(t *testing.T) { t.Skip() }\n`,
};
const PYTHON = {
  "test_cart.py": `import unittest
class Cart(unittest.TestCase):
    def test_adds(self): pass
    def test_rounds(self): self.fail("off by one")
    @unittest.skip("later")
    def test_ships(self): pass\n`,
};
const RUST = {
  "Cargo.toml": '[package]\nname = "shop"\nversion = "0.1.0"\n',
  "src/lib.rs": `mod cart {
    #[test] fn adds() {}
    #[test] fn rounds() { panic!("off by one") }
    #[test] #[ignore] fn ships() {}
}\n`,
};
const scripted = (test) => ({ "package.json": JSON.stringify({ scripts: { test } }), "cart.test.js": SPEC });
const under = (...groups) => ["adds", "rounds", "ships"].map((title) => [...groups, title].join(" > "));
const python = ["adds", "rounds", "ships"].map((title) => `test_cart.Cart > test_${title}`);
const go = ["Adds", "Rounds", "Ships"].map((title) => `shop > Test${title}`);
const vitest = join(REPOSITORY, "node_modules/.bin/vitest");

describe.each([
  ["node", "node --test --test-reporter=tap", NODE, under("cart")],
  ["node", "node --test --test-reporter=spec", NODE, under("cart")],
  ["node", "node --test --test-reporter=junit --test-reporter-destination=out.xml", NODE, under("test")],
  ["npm", "npm test", scripted(`${vitest} run --globals`), under("cart.test.js", "cart")],
  ["jest", "npm test", scripted("jest"), under("cart.test.js", "cart")],
  ["mocha", "npm test", scripted("mocha --reporter dot cart.test.js"), under("cart")],
  ["pytest", "pytest -q", PYTHON, python],
  ["python3", "python3 -m unittest -v", PYTHON, python],
  ["go", "go test ./...", GO, go],
  ["go", "go test -json ./...", GO, go],
  ["cargo", "cargo test --offline --lib", RUST, under("cart")],
])("with %s, `%s`", (program, run, files, names) => {
  it.runIf(isInstalled(program))("names each test and its outcome", async () => {
    const { reports, stored } = await pass([{ run }], { files, readsTests: true });
    const read = reports.C1.tests.map(({ titles, status }) => `${titles.join(" > ")}: ${status}`).sort();
    const [adds, rounds, ships] = names;
    expect(read, stored["C1.txt"]).toEqual([`${adds}: passed`, `${rounds}: failed`, `${ships}: skipped`]);
  });
});

it("takes no JUnit file for a report that the check did not write", async () => {
  const files = { "fixture.xml": '<testsuite><testcase name="old"/></testsuite>' };
  const { reports } = await pass([{ run: "cat fixture.xml >/dev/null" }], {
    files,
    readsTests: true,
    plan: { prepare: "sleep 0.02" },
  });
  expect(reports.C1.tests).toEqual([]);
});

const tapStream = (point) => `> npm test\nTAP version 13\n# cart\n${point}\n1..1\n`;

it("reads each of several TAP streams", () => {
  expect(readPrintedTests(tapStream("ok 1 adds") + tapStream("not ok 1 rounds"))).toMatchObject([
    { titles: ["cart", "adds"], status: "passed" },
    { titles: ["cart", "rounds"], status: "failed" },
  ]);
});

it("takes a test that is marked TODO for a skipped one", () => {
  expect(readPrintedTests(tapStream("not ok 1 rounds # TODO"))).toMatchObject([{ status: "skipped" }]);
});

it("names a Rust documentation test without its line", () => {
  const [first, moved] = [3, 9].map((line) => readPrintedTests(`test src/lib.rs - add (line ${line}) ... ok\n`));
  expect([first, moved]).toEqual(
    Array(2).fill([{ titles: ["src/lib.rs", "add"], status: "passed", file: "src/lib.rs" }]),
  );
});

it("reads the same tests from TAP and JUnit, whatever is printed between them", () => {
  const test = fc.record({ title: fc.stringMatching(/^[a-z][a-z <&]{0,8}[a-z]$/), passes: fc.boolean() });
  fc.assert(
    fc.property(fc.array(test, { minLength: 1 }), fc.stringMatching(/^log: [ -~]*$/), (tests, noise) => {
      const expected = tests.map(({ title, passes }) => ({ titles: [title], status: passes ? "passed" : "failed" }));
      const points = tests.map(
        ({ title, passes }, index) => `${passes ? "" : "not "}ok ${index + 1} - ${title}\n${noise}\n`,
      );
      const cases = tests.map(({ title, passes }) => {
        const name = title.replaceAll("&", "&amp;").replaceAll("<", "&lt;");
        return `<testcase name="${name}">${passes ? "" : "<failure/>"}</testcase>`;
      });
      expect(readPrintedTests(`1..${tests.length}\n${points.join("")}`)).toMatchObject(expected);
      expect(readJunit(`<testsuite>${cases.join("")}</testsuite>`)).toMatchObject(expected);
    }),
    { seed: 7, numRuns: 100 },
  );
});
