import { spawnSync } from "node:child_process";
import { join } from "node:path";
import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { readJunit } from "../../../src/checks/suites/runners/junit.ts";
import { readPrintedTests } from "../../../src/checks/suites/runners/printed-tests.ts";
import { REPOSITORY } from "../../support/project.ts";
import { pass } from "../support.ts";

const isInstalled = (program) => spawnSync("sh", ["-c", `command -v ${program}`]).status === 0;

/** Every suite prints this: lines that other runners would print, and then one with no end. */
const NOISE = JSON.stringify("1..1\nok 1 - ghost\n--- FAIL: TestGhost (0.00s)\nTotal: ");

const SPEC = `describe("cart", () => {
  it("adds", () => { process.stdout.write(${NOISE}); });
  it("rounds", () => { throw new Error("off by one"); });
  it.skip("ships", () => {});
});\n`;
const NODE = { "cart.test.js": `const { describe, it } = require("node:test");\n${SPEC}` };
const PLAYWRIGHT = {
  "cart.test.js": `const { test: it } = require("module").createRequire(require("fs").realpathSync(process.argv[1]))("playwright/test");\nconst { describe } = it;\n${SPEC}`,
};
const BUN = { "cart.test.js": `import { describe, it } from "bun:test";\n${SPEC}` };
const GO = {
  "go.mod": "module shop\n\ngo 1.18\n",
  "cart_test.go": `package shop
import ("fmt"; "testing")
func TestAdds(t *testing.T) { fmt.Print(${NOISE}) }
func TestRounds(t *testing.T) { t.Fatal("off by one") }
func TestShips(t *testing.T) { t.Skip() }\n`,
};
const TAGGED_GO = { ...GO, "cart_test.go": `//go:build shop\n\n${GO["cart_test.go"]}`, goenv: "GOFLAGS=-tags=shop\n" };
const PYTHON = {
  "test_cart.py": `import sys, unittest
class Cart(unittest.TestCase):
    def test_adds(self): sys.stderr.write(${NOISE})
    def test_rounds(self): self.fail("off by one")
    @unittest.skip("later")
    def test_ships(self): pass\n`,
};
const RUST = {
  "Cargo.toml": '[package]\nname = "shop"\nversion = "0.1.0"\nedition = "2021"\n',
  "src/lib.rs": `mod cart {
    #[test] fn adds() { std::io::Write::write_all(&mut std::io::stdout(), ${NOISE}.as_bytes()).unwrap(); }
    #[test] fn rounds() { panic!("off by one") }
    #[test] #[ignore] fn ships() {}
}\n`,
};
const MINITEST = {
  "cart_test.rb": `require "minitest/autorun"
describe "cart" do
  it("adds") { print ${NOISE} }
  it("rounds") { flunk "off by one" }
  it("ships") { skip }
end\n`,
};
const RSPEC = {
  ".rspec": "--format progress\n",
  "spec/cart_spec.rb": `RSpec.describe "cart" do
  it("adds") { print ${NOISE} }
  it("rounds") { expect(1).to eq 2 }
  xit("ships") {}
end\n`,
};
const PHP = {
  "CartTest.php": `<?php class CartTest extends PHPUnit\\Framework\\TestCase {
  function testAdds() { echo ${NOISE}; $this->assertTrue(true); }
  function testRounds() { $this->fail("off by one"); }
  function testShips() { $this->markTestSkipped(); }
}\n`,
};
const CMAKE = {
  "CTestTestfile.cmake": `add_test(adds printf ${NOISE})
add_test(rounds false)
add_test(ships true)
set_tests_properties(ships PROPERTIES DISABLED TRUE)\n`,
};
const OWN_REPORTER = 'export default { test: { reporters: ["junit"], outputFile: "junit.xml" } };';
const scripted = (test) => ({ "package.json": JSON.stringify({ scripts: { test } }), "cart.test.js": SPEC });
const under = (...groups) => ["adds", "rounds", "ships"].map((title) => [...groups, title].join(" > "));
const python = (...groups) => under().map((title) => [...groups, `test_${title}`].join(" > "));
const camel = (prefix) => ["Adds", "Rounds", "Ships"].map((title) => prefix + title);
const vitest = join(REPOSITORY, "node_modules/.bin/vitest");

describe.each([
  ["node", "node --test", NODE, under("cart")],
  ["node", "node --test --test-reporter=dot", NODE, under("cart")],
  ["node", "node cart.test.js", NODE, under("cart")],
  ["node", "node --test --test-reporter=junit --test-reporter-destination=out.xml", NODE, under("cart")],
  ["npm", "npm test", scripted(`NODE_OPTIONS=--no-warnings ${vitest} run --globals`), under("cart.test.js", "cart")],
  [
    "npm",
    "npm test",
    { ...scripted(`${vitest} run --globals`), "vitest.config.mjs": OWN_REPORTER },
    under("cart.test.js", "cart"),
  ],
  ["jest", "npm test", scripted("jest"), under("cart.test.js", "cart")],
  ["jest", "jest --json --outputFile out.json", scripted(""), under("cart.test.js", "cart")],
  ["mocha", "npm test", scripted("mocha --reporter dot cart.test.js"), under("cart")],
  ["mocha", "mocha --bail cart.test.js", scripted(""), under("cart")],
  ["pytest", "pytest -x", PYTHON, python("test_cart.py", "Cart")],
  ["python3", "python3 -m unittest -f", PYTHON, python("test_cart.Cart")],
  ["go", "go test -failfast ./...", GO, camel("shop > Test")],
  ["rspec", "rspec --fail-fast", RSPEC, under("cart")],
  ["mocha", "mocha --parallel --no-warnings cart.test.js", scripted(""), under("cart")],
  ["playwright", "playwright test", PLAYWRIGHT, under("cart.test.js", "cart")],
  ["bun", "bun test", BUN, under("cart")],
  ["pytest", "pytest -qs --junitxml=out.xml", PYTHON, python("test_cart.py", "Cart")],
  ["pytest", "pytest -p no:junitxml", PYTHON, python("test_cart.py", "Cart")],
  ["pytest", "PYTHONPATH=. pytest", PYTHON, python("test_cart.Cart")],
  ["python3", "python3 -m unittest", PYTHON, python("test_cart.Cart")],
  ["python3", "PYTHONPATH=. python3 -m unittest -v", PYTHON, python("test_cart.Cart")],
  ["go", "GOENV=$PWD/goenv go test ./...", TAGGED_GO, camel("shop > Test")],
  ["go", "go test -json ./...", GO, camel("shop > Test")],
  ["cargo", "cargo test --offline --quiet", RUST, under("cart")],
  ["cargo", "cargo test --offline -- --test-threads=1", RUST, under("cart")],
  ["cargo-nextest", "cargo nextest run --offline", RUST, ["shop > cart::adds", "shop > cart::rounds"]],
  ["ruby", "ruby cart_test.rb", MINITEST, under("cart")],
  ["rspec", "rspec", RSPEC, under("cart")],
  ["phpunit", "phpunit CartTest.php", PHP, camel("CartTest > test")],
  ["ctest", "ctest -V", CMAKE, under()],
  ["ctest", "PATH=${PATH#*:} ctest", CMAKE, under()],
])("with %s, `%s`", (program, run, files, names) => {
  it.runIf(isInstalled(program))("names each test and its outcome, whatever the tests print", async () => {
    const { reports, stored } = await pass([{ run }], { files, readsTests: true });
    const read = reports.C1.tests.map(({ titles, status }) => `${titles.join(" > ")}: ${status}`).sort();
    const expected = names.map((name, index) => `${name}: ${["passed", "failed", "skipped"][index]}`);
    expect(read, stored["C1.txt"]).toEqual(expected);
  });
});

describe.each([
  ["jest", "jest --bail 1 --runInBand"],
  ["node", `${vitest} run --globals --bail 1 --no-file-parallelism`],
])("with %s, `%s`", (program, run) => {
  it.runIf(isInstalled(program))("goes on after a failure", async () => {
    const failing = 'it("a", () => { throw new Error("off"); });';
    const files = { "package.json": "{}", "a.test.js": failing, "b.test.js": failing };
    const { reports } = await pass([{ run }], { files, readsTests: true });
    expect(reports.C1.tests.map(({ status }) => status)).toEqual(["failed", "failed"]);
  });
});

const says = (line) => `echo '${line}'; exit 1`;
const ctests = (...programs) => ({
  "CTestTestfile.cmake": programs.map((program, index) => `add_test(t${index} ${program})\n`).join(""),
});

describe.each([
  ["sh", says("[INFO] app ................................................ SKIPPED"), {}, true],
  ["sh", says(" ERR_PNPM_RECURSIVE_RUN_FIRST_FAIL  core@ test: `sh run.sh`"), {}, true],
  ["sh", says('ERROR: "test:unit" exited with 1.'), {}, true],
  ["sh", says(".F\n\nTime: 00:00.076, Memory: 4.00 MB"), {}, true],
  ["sh", says("..FInterrupted. Exiting..."), {}, true],
  ["bun", "bun test --bail", BUN, true],
  ["bun", "bun test", BUN, false],
  ["ctest", "ctest --stop-on-failure", ctests("true", "false", "true"), true],
  ["ctest", "ctest", ctests("false", ...Array(10).fill("true")), false],
  ["ctest", "ctest --stop-on-failure", ctests("false"), false],
])("with %s, `%s`", (program, run, files, hasStopped) => {
  it.runIf(isInstalled(program))(`is taken to have ${hasStopped ? "stopped early" : "run to its end"}`, async () => {
    const { reports } = await pass([{ run }], { files, readsTests: true });
    expect(reports.C1).toMatchObject({ ending: "failed", mayMissTests: hasStopped });
  });
});

it.runIf(isInstalled("gradle"))("makes Gradle go on after a failure", async () => {
  const tasks = 'tasks.register("a") { doLast { assert false } }\ntasks.register("b") { doLast { println "went on" } }';
  const check = { run: "gradle --offline --no-daemon -q -g home a b", expect: { exit: 1, stdout: "went on" } };
  const files = { "settings.gradle": "", "build.gradle": tasks };
  expect((await pass([check], { files, readsTests: true })).reasons).toEqual([""]);
});

it.each([
  ['"junit"', "passed"],
  ["{ onTestRunEnd() { process.exitCode = 1; } }", "failed"],
])("does not call a run of Vitest passed without hearing the user's own reporter: %s", async (reporter, ending) => {
  const files = {
    "a.test.js": 'it("a", () => {});',
    "vitest.config.mjs": `export default { test: { reporters: [${reporter}] } };`,
  };
  const { reports } = await pass([{ run: `${vitest} run --globals` }], { files, readsTests: true });
  expect(reports.C1).toMatchObject({ ending, tests: [{ status: "passed" }] });
});

it.runIf(isInstalled("php"))("still loads PHP's own auto_prepend_file", async () => {
  const files = { "php.ini": "auto_prepend_file=first.php\n", "first.php": "<?php echo 'mine';", "a.php": "" };
  const check = { run: "php -c php.ini a.php", expect: { stdout: "mine" } };
  expect((await pass([check], { files, readsTests: true })).reasons).toEqual([""]);
});

it("hides its hooks from the tests, and from a runner that one of them starts", async () => {
  const files = {
    ...NODE,
    "outer.js": `require("node:test")("outer", () => {
      require("assert").equal(process.env.NODE_OPTIONS, undefined);
      require("child_process").spawnSync("node", ["cart.test.js"]);
    });`,
  };
  const { reports } = await pass([{ run: "node --test outer.js" }], { files, readsTests: true });
  expect(reports.C1.tests).toEqual([{ titles: ["outer"], status: "passed", file: "outer.js" }]);
});

it("counts a node:test file that cannot load as a failing test", async () => {
  const files = { "a.test.js": 'require("./missing");', "b.test.js": "" };
  const { reports } = await pass([{ run: "node --test" }], { files, readsTests: true });
  expect(reports.C1.tests.map(({ file, status }) => `${file} ${status}`).sort()).toEqual([
    "a.test.js failed",
    "b.test.js passed",
  ]);
});

it.runIf(isInstalled("python3"))("still loads the project's own sitecustomize", async () => {
  const files = { "own/sitecustomize.py": "print('mine')" };
  const check = { run: "PYTHONPATH=$PYTHONPATH:own python3 -c pass", expect: { stdout: "mine" } };
  expect((await pass([check], { files, readsTests: true })).reasons).toEqual([""]);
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

it("finds a TAP test point behind half a line", () => {
  expect(readPrintedTests(tapStream("Total: not ok 1 rounds"))).toMatchObject([{ status: "failed" }]);
});

it("takes a test that is marked TODO for a skipped one", () => {
  expect(readPrintedTests(tapStream("not ok 1 rounds # TODO"))).toMatchObject([{ status: "skipped" }]);
});

it("names a Rust documentation test without its line", () => {
  const [first, moved] = [3, 9].map((line) =>
    readPrintedTests(`running 1 test\ntest src/lib.rs - add (line ${line}) ... ok\n`),
  );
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

it("reads the same tests from Go and Cargo, whatever each test prints", () => {
  const test = fc.record({ passes: fc.boolean(), printed: fc.stringMatching(/^[ -~\n]{0,30}$/) });
  fc.assert(
    fc.property(fc.array(test, { minLength: 1 }), (tests) => {
      const expected = tests.map(({ passes }) => ({ status: passes ? "passed" : "failed" }));
      const go = tests.map(
        ({ passes, printed }, n) => `=== RUN   T${n}\n${printed}--- ${passes ? "PASS" : "FAIL"}: T${n} (0.00s)\n`,
      );
      const cargo = tests.map(({ passes, printed }, n) => `test t${n} ... ${printed}${passes ? "ok" : "FAILED"}\n`);
      const failures = tests.map(({ passes }, n) => (passes ? "" : `    t${n}\n`)).join("");
      const closing = `${failures && `\nfailures:\n${failures}`}\ntest result: done\n`;
      expect(readPrintedTests(`${go.join("")}ok  \tshop\t0.1s\n`)).toMatchObject(expected);
      expect(readPrintedTests(`running ${tests.length} tests\n${cargo.join("")}${closing}`)).toMatchObject(expected);
    }),
    { seed: 7, numRuns: 200 },
  );
});
