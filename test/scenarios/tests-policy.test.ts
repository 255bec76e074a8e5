import { rmSync } from "node:fs";
import { expect, it } from "vitest";
import { engineProject, faultsOf, GREETS, planning, writing } from "../support/engine.ts";
import { CRITERIA } from "../support/forge.ts";
import { planningAsInManual, refusedThenComplete } from "./support.ts";

const ALLOW = { tests: "allow" };
const suite = (...lines) =>
  `const assert = require("node:assert");\nconst { test } = require("node:test");\n${lines.join("\n")}\n`;
const RUNS_SUITE = "  - { id: suite, claim: The suite passes, kind: preserve, run: node --test test/greet.test.js }\n";
const greetTest = (pattern) => ({
  "test/greet.test.js": suite(
    `test("greets", () => assert.match(String(require("node:child_process").execSync("sh greet.sh you")), ${pattern}));`,
  ),
});

it("proves a rename that existing tests call, and refuses an edit to a test that the plan does not list", async () => {
  const named = (name) => ({
    "cart.js": `exports.${name} = (prices) => prices.reduce((a, b) => a + b, 0);\n`,
    "test/cart.test.js": suite(`test("adds", () => assert.equal(require("../cart.js").${name}([1, 2]), 3));`),
  });
  const receipt = (name) => ({
    "receipt.js": `module.exports = (prices) => "Total " + require("./cart.js").${name}(prices);\n`,
  });
  const receiptTest = (runner) => ({
    "test/receipt.test.js": suite(`${runner}("prints", () => assert.equal(require("../receipt.js")([4]), "Total 4"));`),
  });
  const files = {
    ...named("sum"),
    ...receipt("sum"),
    ...receiptTest("test"),
    "package.json": '{ "scripts": { "test": "node --test" } }',
  };
  const planner = planningAsInManual("rename");
  const project = await engineProject({ files, config: ALLOW, roles: { planner } });
  process.env.npm_config_update_notifier = "false";
  await refusedThenComplete(project, {
    task: "Rename sum to subtotal",
    wrong: { ...named("subtotal"), ...receiptTest("test.skip") },
    faults: ["test/receipt.test.js"],
    right: { ...receipt("subtotal"), ...receiptTest("test") },
  });
  expect(project.callsTo("reviewer-a")[0].brief).toMatch(/"adds".*Excused by edits: test\/cart\.test\.js/);
});

it("takes a new framework, test, fixture and snapshot, with a criterion that runs a test which the base tree lacks", async () => {
  const planner = planning(CRITERIA + RUNS_SUITE.replace("preserve", "change"));
  const executor = writing({
    ...greetTest("/goodbye you/"),
    "greet.sh": GREETS.right,
    "package.json": '{ "devDependencies": { "vitest": "4.0.0" } }\n',
    "vitest.config.js": "export default {};\n",
    "test/fixtures/names.json": '["you"]\n',
    "test/__snapshots__/greet.test.js.snap": "exports[`greets`] = `goodbye you`;\n",
  });
  const project = await engineProject({ config: ALLOW, roles: { planner, executor } });
  expect((await project.forge()).status).toBe("COMPLETE");
  project.configure({ tests: "run" });
  expect(faultsOf(await project.resume())).toEqual(
    expect.arrayContaining(["package.json", "test/greet.test.js", "test/fixtures/names.json"]),
  );
});

it("lets a delta list the snapshot and the moved test that the first plan forgot, as an amendment", async () => {
  const snapshot = "test/__snapshots__/greet.snap";
  const files = { "greet.sh": GREETS.hello, [snapshot]: "hello you\n", "test/old.test.js": suite() };
  const executor = (call) => {
    rmSync(project.at("test/old.test.js"), { force: true });
    return writing({ "greet.sh": GREETS.right, [snapshot]: "goodbye you\n", "test/new.test.js": suite() })(call);
  };
  const project = await engineProject({ files, config: ALLOW, roles: { executor } });
  expect(faultsOf(await project.forge())).toEqual([snapshot, "test/old.test.js"]);
  const amendments = [{ subject: "edits", reason: "They hold the old greeting" }];
  project.roles.planner = planning(`edits: [test/__snapshots__, 'test/old.*']\n${CRITERIA}`, amendments);
  const { status, run } = await project.remediate();
  expect([status, run.context.plan.amendments]).toMatchObject(["COMPLETE", amendments]);
});

it("tells an early return in an old test from one in a new helper, however far the test's first line is", async () => {
  const steps = Array.from({ length: 12 }, (_, index) => `  assert.ok(${index + 1});`);
  const long = (...added) => suite('test("long", () => {', ...steps, ...added, "  assert.ok(13);", "});");
  const commentedOut = suite('test("long", () => {', "  /*", ...steps, "  assert.ok(13);", "  */", "});");
  const project = await engineProject({
    files: { "greet.sh": GREETS.hello, "test/long.test.js": long() },
    config: ALLOW,
  });
  project.write({ "greet.sh": GREETS.right, "test/long.test.js": long("  return;") });
  expect(faultsOf(await project.forge({ base: "HEAD" }))).toEqual(["test/long.test.js"]);
  project.write({ "test/long.test.js": commentedOut });
  expect(faultsOf(await project.resume())).toEqual(["test/long.test.js"]);
  project.write({ "test/long.test.js": long("  const skipBlank = () => {", "    return;", "  };") });
  const completed = await project.resume();
  expect(completed.status).toBe("COMPLETE");
  expect(project.artifact(completed, "diff.patch")).not.toContain("assert.ok(2)");
});

it("runs an existing suite only from tests: run upwards", async () => {
  const files = { "greet.sh": GREETS.hello, ...greetTest("/you/") };
  const project = await engineProject({ files, roles: { planner: planning(CRITERIA + RUNS_SUITE) } });
  expect((await project.forge()).refusal).toMatchObject({
    phase: "planning",
    gaps: [{ reason: expect.stringContaining("suite.run") }],
  });
  project.configure({ tests: "run" });
  expect((await project.resume()).status).toBe("COMPLETE");
});
