import { describe, expect, it } from "vitest";
import { dispatch } from "../../../src/app/dispatch.ts";
import { holdToProjectChecks } from "../../../src/workflows/checking/project-checks.ts";
import { engineProject, GREETS, planning } from "../../support/engine.ts";
import { CRITERIA } from "../../support/forge.ts";
import { BROKEN, counter, FILES, suite } from "./support.ts";

const OLD = { "test/old.test.sh": 'for i in $(seq 40); do check "old $i" false; done\n' };
const JUDGE = "oracle-auditor-3";

async function working(files, check, config = {}) {
  const project = await engineProject({
    files: { ...FILES, "greet.sh": GREETS.hello, ...files },
    config: { tests: "allow", checks: { tests: check }, ...config },
  });
  project.write({ "greet.sh": GREETS.right });
  return { ...project, attended: () => project.prove({ consented: undefined }) };
}

const haltOf = ({ run }) => ({ ...run.context.halt, text: run.context.halt?.reasons.join("\n") });

describe("tests that fail on both trees", () => {
  it("are shown once, and then hold up no later task", async () => {
    const project = await working(OLD, "sh run.sh");
    const halt = haltOf(await project.attended());
    expect(halt.next).toBe("crucible approve");
    expect(halt.text).toMatch(/40 tests that fail, beside 2 that pass[^]*- old 40\n[^]*allowFailures/);
    expect(halt.text).not.toContain("network");
    expect((await project.approve()).status).toBe("COMPLETE");
    expect(project.callsTo(JUDGE)[0].brief).toMatch(
      /tests\.before\.txt[^]*not ok 1 - old 1[^]*tests\.txt[^]*not ok 1 - old 1/,
    );
    expect((await project.verify()).ok).toBe(true);

    project.commit();
    project.write({ "other.sh": "echo other\n" });
    project.roles.prover = planning(
      "criteria:\n  - { id: O, claim: It says other, kind: change, run: sh other.sh | grep other }\n",
    );
    expect(await project.attended()).toMatchObject({ status: "COMPLETE", refusal: undefined });
    project.write({ "test/new.test.sh": 'check "new" false\n' });
    expect(haltOf(await project.attended()).text).toMatch(/1 test that fails.*\n {2}- new\n/);
  });

  it("cannot be accepted by an agent", async () => {
    const project = await working(OLD, "sh run.sh");
    await project.attended();
    const agent = { by: "agent", host: { signal: new AbortController().signal } };
    for (const request of [{ type: "approve" }, { type: "resume", options: { consented: true } }])
      await expect(dispatch(project.project, request, agent)).rejects.toThrow("Only the user");
    expect((await project.resume()).status).toBe("HALTED");
  });

  it("do not keep a regression from refusing at once", async () => {
    const project = await working(OLD, "sh run.sh");
    project.write({ "shop.sh": BROKEN });
    expect((await project.attended()).refusal.gaps).toMatchObject([{ reason: expect.stringContaining('"total"') }]);
  });

  it("are still asked about when the plan excuses that regression", async () => {
    const project = await working(OLD, "sh run.sh");
    project.write({ "shop.sh": BROKEN });
    project.roles.prover = planning(`edits: [test/total.test.sh]\n${CRITERIA}`);
    await project.attended();
    expect(haltOf(await project.resume()).next).toBe("crucible approve");
    expect((await project.approve()).status).toBe("COMPLETE");
  });
});

it("asks about a flaky test once at most", async () => {
  const { next } = await counter();
  const project = await working(
    { "test/luck.test.sh": `check "luck" test ${next} = 6\n` },
    { run: "sh run.sh", network: true },
  );
  expect(haltOf(await project.attended()).text).toContain("- luck");
  expect((await project.approve()).status).toBe("COMPLETE");
  project.write({ "notes.sh": "true\n" });
  expect((await project.resume()).status).toBe("COMPLETE");
});

it("does not ask about a test that passes when it is tried again", async () => {
  const { next } = await counter();
  const project = await suite({ "test/luck.test.sh": `check "luck" test ${next} = 3\n` }, { network: true });
  expect((await project.judge({ "a.txt": "" })).under([]).against).toEqual([]);
});

describe("who accepts a failure", () => {
  const LOCKED = { "package-lock.json": '{"packages":{"a":1}}' };
  const NEW = { "test/new.test.sh": 'check "new" false\n' };
  const SKIPS = "printf '1..1\\nok 1 - a # SKIP\\n'";

  it.each([
    ["old tests fail", OLD, {}, {}, "--yes", "beside 2"],
    ["old tests fail, and a lockfile changed", OLD, {}, LOCKED, "approve", "beside 2"],
    [
      "old tests fail, and keep a command from running",
      OLD,
      { run: "sh run.sh && sh lint.sh" },
      {},
      "approve",
      "`sh lint.sh` may never run",
    ],
    [
      "old tests fail, and a tool stops early",
      OLD,
      { run: "sh run.sh || { echo 'Bailed out after 1 failure'; exit 1; }" },
      {},
      "approve",
      "other tests may go unseen",
    ],
    [
      "old tests fail at the end of a line, under a coverage threshold",
      { ...OLD, "nyc.sh": "nyc() { sh run.sh; }\n" },
      { run: ". ./nyc.sh && sh -n run.sh && nyc --lines 100 tape test.js" },
      {},
      "--yes",
      "beside 2",
    ],
    [
      "old tests fail, and the output is too long to read",
      OLD,
      { run: "sh run.sh || { yes $(seq 1000) | head -3000; exit 1; }" },
      {},
      "approve",
      "other tests may go unseen",
    ],
    ["a new test fails beside them", OLD, {}, NEW, "approve", "- new"],
    ["it fails with no test to read", {}, { run: "echo error: old; exit 1" }, {}, "approve", "error: old"],
    ["it fails after its tests pass", {}, { run: "sh run.sh; exit 1" }, {}, "approve", "names no failing test"],
    ["its program is missing", {}, { run: "no-such-runner" }, {}, "nobody", "cannot start"],
    [
      "its module is missing",
      {},
      { run: "echo 'python3: No module named pytest' >&2; exit 1" },
      {},
      "nobody",
      "cannot start",
    ],
    ["a variable is missing", {}, { needs: ["SHOP_KEY"] }, {}, "nobody", "needs SHOP_KEY"],
    ["it outlasts its limit", {}, { run: "sleep 600", timeout: 0.1 }, {}, "nobody", '"timeout"'],
    ["every test fails", { "shop.sh": "total=0; tax=0\n" }, {}, {}, "nobody", "passes none"],
    ["every test is skipped", {}, { run: SKIPS }, {}, "nobody", "passes none"],
  ])("when %s", async (_when, files, check, more, acceptor, said) => {
    const project = await suite(files, check);
    const change = { "a.txt": "", ...more };
    const asked = await project.judge(change);
    expect(asked.check.obstacle).toContain(said);
    expect(asked.awaited !== undefined).toBe(acceptor !== "nobody");
    expect((await project.judge(change, { unattended: true })).under([]).against).toHaveLength(
      acceptor === "--yes" ? 0 : 1,
    );
    const allowed = JSON.stringify({ checks: { tests: { run: "sh run.sh", ...check, allowFailures: true } } });
    const judged = await project.judge({ ...change, ".crucible/config.json": allowed });
    expect(judged.under([]).against).toHaveLength(acceptor === "nobody" ? 1 : 0);
  });
});

it("judges the work once what a check lacked is there, and not by the runs that it kept", async () => {
  const project = await working({}, { run: "sh run.sh", needs: ["SHOP_KEY"] });
  project.write({ "shop.sh": BROKEN });
  expect(haltOf(await project.prove()).next).toBe("crucible resume");
  process.env.SHOP_KEY = "plum-orchard-7";
  expect((await project.resume()).refusal).toMatchObject({ cause: "checks" });
});

it("asks a session's user before an unaccepted check of the base tree runs with the network", async () => {
  const counted = await counter();
  const project = await working({}, { run: `echo ${counted.next}`, network: true });
  project.configure({ checks: {} });
  const halt = haltOf(await project.prove({ consented: undefined, session: "one" }));
  expect([halt.next, halt.text, counted.runs]).toEqual(["crucible approve", expect.stringContaining("curl"), 0]);
  expect([(await project.approve()).status, counted.runs]).toEqual(["COMPLETE", 2]);
});

it("halts for a check that has no command yet", async () => {
  expect(haltOf(await (await working({}, null)).prove()).text).toContain("Fill in checks.tests");
});

it("refuses work that breaks the build of a suite whose failures are allowed", async () => {
  const project = await suite(OLD, { allowFailures: true });
  expect((await project.judge({ "shop.sh": "exit 3\n" })).status(undefined)).toBe("FAIL");
});

it("leaves a check to the push, where it refuses", async () => {
  const project = await suite({}, { when: "push" });
  const { under } = await project.judge({ "shop.sh": BROKEN });
  expect(under([])).toMatchObject({
    against: [],
    results: [{ status: "NOT_RUN", reason: expect.stringContaining("push") }],
  });
  const trees = { baseTree: project.baseTree, tree: await project.keep() };
  const held = await holdToProjectChecks(project.project, { ...trees, edits: [], only: "push" });
  expect(held).toMatchObject({ ok: false, results: [{ status: "FAIL", output: expect.stringContaining("not ok 2") }] });
});

it("starts the config's services for a check, and for a plan that names one", async () => {
  const server =
    'require("http").createServer((_, out) => out.end(require("child_process").execSync("sh greet.sh you"))).listen(process.env.PORT)';
  const services = { app: { run: "node server.js" }, unused: { run: "node server.js" } };
  const project = await working({ "server.js": server }, "curl -sf localhost:$PORT_APP | grep you", { services });
  project.roles.prover = planning(
    "criteria:\n  - { id: G, claim: It says goodbye, kind: change, http: { service: app, path: / }, expect: { body: goodbye } }\n",
  );
  const { run, status } = await project.prove();
  expect([status, Object.keys(run.context.plan.contract.services)]).toEqual(["COMPLETE", ["app"]]);
  expect(project.callsTo("prover")[0].brief).toContain("service app: node server.js");
});
