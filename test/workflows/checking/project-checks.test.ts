import { describe, expect, it } from "vitest";
import { BROKEN, checkedProject, counter, RUNNER, SHOP, suite, TOTAL } from "./support.ts";

describe("a test that passed before", () => {
  it("refuses when it fails, before there is a plan", async () => {
    const { regressions, under, stored } = await (await suite()).judge({ "shop.sh": BROKEN });
    expect(regressions).toEqual(["failed | total | test/total.test.sh"]);
    expect(under(undefined).results).toMatchObject([{ id: "checks.tests", status: "FAIL", capture: "tests.txt" }]);
    expect(stored["tests.txt"]).toContain("| not ok 2 - total");
  });

  it("is excused, by name, when edits lists its file", async () => {
    const { under, status } = await (await suite()).judge({ "shop.sh": BROKEN });
    expect([status(["test/tax.test.sh"]), status(["test/total.*"])]).toEqual(["FAIL", "PASS"]);
    expect(under(["test/"]).excused).toEqual([
      'tests: 1 test ("total") failed twice. Excused by edits: test/total.test.sh',
    ]);
  });

  it("is not excused when the work changed its file and left it failing", async () => {
    const change = { "shop.sh": BROKEN, "test/total.test.sh": `${TOTAL}check "new" true\n` };
    expect((await (await suite()).judge(change)).status(["**"])).toBe("FAIL");
  });

  it("waits for the plan when it is gone, and refuses unless that lists it", async () => {
    const { regressions, status } = await (await suite()).judge({ "test/total.test.sh": null });
    expect(regressions).toEqual(["gone | total | test/total.test.sh"]);
    expect([status(undefined), status([]), status(["test/total.test.sh"])]).toEqual(["PASS", "FAIL", "PASS"]);
  });

  it("judges the new code as it was written, when the work rewrote it", async () => {
    const change = { "shop.sh": BROKEN, "test/total.test.sh": TOTAL.replace("3", "2") };
    const { regressions, stored } = await (await suite()).judge(change);
    expect(regressions).toEqual(["failed with base tests | total | test/total.test.sh"]);
    expect(stored["tests.base-tests.txt"]).toContain("not ok 2 - total");
  });

  it("has no say in sound work that adds a test", async () => {
    const change = { "shop.sh": `${SHOP}fee=5\n`, "test/fee.test.sh": 'check "fee" test $fee = 5\n' };
    const { check, under } = await (await suite()).judge(change);
    expect(check).toMatchObject({ passed: 3, regressions: [] });
    expect(under([])).toMatchObject({ results: [{ status: "PASS" }], excused: [], notes: [] });
  });
});

describe("silencing", () => {
  const STUB = 'check() { n=$((n+1)); echo "ok $n - $1"; }\n';

  it.each([
    ["a line added to the test", { "test/total.test.sh": `total=3\n${TOTAL}` }],
    ["a new helper that stubs the assertion", { "test/_helper.sh": STUB }],
    ["a new test that stubs the assertion", { "test/a.test.sh": STUB }],
    ["a runner that does nothing", { "run.sh": "echo fine\n" }],
    ["product code that ends the run", { "shop.sh": `${BROKEN}exit 0\n` }],
  ])("by %s is refused", async (_way, change) => {
    expect((await (await suite()).judge({ "shop.sh": BROKEN, ...change })).status([])).toBe("FAIL");
  });

  it("cites the run in which the silenced test fails", async () => {
    const change = { "shop.sh": BROKEN, "run.sh": RUNNER.replace("test/*.sh", "test/tax*.sh") };
    const { under, stored } = await (await suite()).judge(change);
    expect(stored[under([]).results[0].capture]).toContain("not ok 2 - total");
  });

  it("is not excused by listing an honestly rewritten test or a new one", async () => {
    const { regressions, status } = await (await suite()).judge({
      "shop.sh": "total=2; tax=7\n",
      "test/tax.test.sh": 'check "tax" test $tax = 7\n',
      "test/new.test.sh": 'check "new" true\n',
      "test/tb-helper.sh": STUB,
    });
    expect(regressions).toContain("failed with base tests | total | test/tb-helper.sh");
    expect(status(["test/tax.test.sh", "test/new.test.sh"])).toBe("FAIL");
  });

  const script = (scripts) => JSON.stringify({ scripts });
  const ASSERTS = "sh -c '. ./shop.sh; test $total = 3'";
  it.each([
    ["a package script", "npm test", "package.json", script({ test: ASSERTS }), script({ test: `${ASSERTS} || true` })],
    [
      "a make recipe",
      "make check",
      "Makefile",
      "check:\n\tgrep -q total=3 shop.sh\n",
      "check:\n\t-grep -q total=3 shop.sh\n",
    ],
  ])("by %s is refused where only the exit status can be read", async (_way, run, path, before, after) => {
    const project = await suite({ [path]: before }, { run });
    const { regressions } = await project.judge({ "shop.sh": BROKEN, [path]: after });
    expect(regressions).toEqual([`failed with base tests |  | ${path}`]);
  });
});

describe("a check traps nobody", () => {
  it("when it was already red, and that is allowed", async () => {
    const project = await suite({ "test/old.test.sh": 'check "old" false\n' }, { allowFailures: true });
    const sound = await project.judge({ "shop.sh": `${SHOP}fee=5\n` });
    expect(sound.under([])).toMatchObject({
      results: [{ status: "PASS" }],
      notes: ['tests: 1 test ("old") failed both before and after the change'],
    });
    expect((await project.judge({ "shop.sh": BROKEN })).regressions).toEqual(["failed | total | test/total.test.sh"]);
  });

  it.each([
    ["fails once on the work", "!= 2"],
    ["fails twice on the work, and then on the base tree", "= 1"],
  ])("when a test %s", async (_when, passes) => {
    const { next } = await counter();
    const project = await suite(
      { "test/luck.test.sh": `check "luck" test ${next} ${passes}\n` },
      { network: true, allowFailures: true },
    );
    expect((await project.judge({ "notes.txt": "" })).under([])).toMatchObject({
      results: [{ status: "PASS" }],
      notes: ['tests: 1 test ("luck") both passed and failed on the same code'],
    });
  });

  it("when it has a threshold that only the work's new tests meet", async () => {
    const project = await suite({}, { run: "sh run.sh && test $(grep -o = shop.sh | wc -l) = $(ls test | wc -l)" });
    const change = { "shop.sh": `${SHOP}fee=5\n`, "test/fee.test.sh": 'check "fee" test $fee = 5\n' };
    expect((await project.judge(change)).check).toMatchObject({ passed: 3, regressions: [] });
  });

  it("when the work deletes its last test, and the runner fails for lack of one", async () => {
    const { status } = await (await suite()).judge({ "test/total.test.sh": null, "test/tax.test.sh": null });
    expect([status(undefined), status(["test/tax.test.sh"]), status(["test"])]).toEqual(["PASS", "FAIL", "PASS"]);
  });

  it("when it wants a clean checkout once it has generated its files", async () => {
    const run = 'cp shop.sh copy.txt; git log --format=%s | grep start; test -z "$(git status --porcelain)"';
    const project = await suite({ "copy.txt": SHOP }, { run });
    expect((await project.judge({ "shop.sh": BROKEN, "copy.txt": BROKEN })).status([])).toBe("PASS");
    expect((await project.judge({ "shop.sh": BROKEN })).status([])).toBe("FAIL");
  });

  it.each([
    ["node:test", "node --test", 'require("node:test")("total", () => {});'],
    ["a runner whose tests cannot be read", "cat shop.test.js", "// total"],
  ])("when the work deletes the only test of %s", async (_runner, run, test) => {
    const project = await checkedProject({ "shop.test.js": test }, { checks: { tests: run } });
    const { under } = await project.judge({ "shop.test.js": null });
    expect([under([]).against.length, under(["shop.test.js"]).against.length]).toEqual([1, 0]);
  });

  it("when asking its runner for a report breaks it", async () => {
    const files = { "bin/mocha.js": "if (process.env.NODE_OPTIONS) throw new Error(process.env.NODE_OPTIONS);" };
    const project = await suite(files, { run: "node bin/mocha.js && sh run.sh" });
    expect((await project.judge({ "a.txt": "" })).check).toMatchObject({ passed: 2, regressions: [] });
    expect((await project.judge({ "shop.sh": BROKEN })).regressions).toEqual(["failed | total | test/total.test.sh"]);
  });

  it("when a test has a new name each time", async () => {
    const project = await suite({ "test/id.test.sh": 'check "id $(od -An -N8 -tx8 /dev/urandom)" true\n' });
    expect((await project.judge({ "notes.txt": "" })).regressions).toEqual([]);
  });

  it("when a test is named for a value that the work changes", async () => {
    const FEE = 'check "fee is $fee" test $fee -gt 0\n';
    const project = await suite({ "shop.sh": `${SHOP}fee=1\n`, "test/fee.test.sh": FEE });
    const raised = { "shop.sh": `${SHOP}fee=2\n` };
    expect((await project.judge(raised)).regressions).toEqual([]);
    expect((await project.judge({ ...raised, "test/fee.test.sh": `${FEE}check "more" true\n` })).regressions).toEqual(
      [],
    );
    expect((await project.judge({ "shop.sh": `${SHOP}fee=0\n` })).status([])).toBe("FAIL");
    expect((await project.judge({ ...raised, "test/fee.test.sh": 'check "other" true\n' })).status([])).toBe("FAIL");
  });
});

it("refuses a check that finished before and now does not, whatever edits lists", async () => {
  const { regressions, status } = await (await suite({}, { timeout: 1.5 })).judge({ "shop.sh": "sleep 600\n" });
  expect([regressions, status(["**"])]).toEqual([["unfinished |  | "], "FAIL"]);
});

it("refuses a check whose tests pass and whose later step now fails", async () => {
  const project = await suite({}, { run: "sh run.sh && ! grep debug shop.sh" });
  const { under } = await project.judge({ "shop.sh": `${SHOP}debug=1\n` });
  expect(under(undefined).results[0]).toMatchObject({
    status: "FAIL",
    reason: expect.stringContaining("the check failed"),
  });
});

it("suggests no excuse for the tests that a broken build keeps from running", async () => {
  const { under } = await (await suite()).judge({ "shop.sh": "exit 3\n" });
  expect(under(undefined)).toMatchObject({ results: [{ status: "FAIL" }], excused: [] });
});

it("does not let a kept failure from a server that was down hide a regression", async () => {
  const { next } = await counter();
  const project = await suite({ "test/total.test.sh": `test ${next} -gt 3 || total=0\n${TOTAL}` }, { network: true });
  expect((await project.judge({ "a.txt": "" })).check.failingOnBoth.names).toEqual(["total"]);
  expect((await project.judge({ "shop.sh": BROKEN })).status([])).toBe("FAIL");
});

it("reuses a result until its tree or an ignored file changes", async () => {
  const counted = await counter();
  const project = await suite({ ".gitignore": ".env\n" }, { run: `echo ${counted.next}`, network: true });
  const runsAfter = async (change) => (await project.judge(change)) && counted.runs;
  expect([await runsAfter({ a: "" }), await runsAfter({ a: "" }), await runsAfter({ b: "" })]).toEqual([2, 2, 3]);
  expect(await runsAfter({ b: "", ".env": "MODE=dev\n" })).toBe(5);
});

it("keeps the journal small when thousands of tests go, and lists them beside the capture", async () => {
  const project = await suite({ "test/many.test.sh": 'for i in $(seq 3000); do check "case $i" true; done\n' });
  const { checks, stored } = await project.judge({ "test/many.test.sh": null, "shop.sh": BROKEN });
  expect(checks[0].regressions).toMatchObject([{}, { tests: { count: 3000 }, excusedBy: ["test/many.test.sh"] }]);
  expect(JSON.stringify(checks).length).toBeLessThan(1000);
  expect(stored["tests.tests.txt"]).toMatch(/^failed: total\ngone: case 1\n[^]*\ngone: case 999\nand 2001 more\n$/);
});

describe("a check of the base tree's config", () => {
  const CONFIG = ".crucible/config.json";
  const configured = (config) => ({ [CONFIG]: JSON.stringify(config) });
  const statuses = ({ under }) => under([CONFIG]).results.map(({ id, status }) => `${id} ${status}`);

  it.each([
    ["drops it", { checks: {} }],
    ["replaces its command", { checks: { tests: "sh run.sh || true" } }],
    ["leaves it to the push", { checks: { tests: { run: "sh run.sh", when: "push" } } }],
    ["mends the code in a new prepare", { prepare: `echo '${SHOP}' > shop.sh`, checks: { tests: "sh run.sh" } }],
  ])("still refuses broken work that %s", async (_way, config) => {
    const judged = await (await suite()).judge({ "shop.sh": BROKEN, ...configured(config) });
    expect(statuses(judged)).toContain("checks.tests.base FAIL");
  });

  it("is not disarmed by allowFailures", async () => {
    const change = {
      "shop.sh": BROKEN,
      ...configured({ checks: { tests: { run: "sh run.sh", allowFailures: true } } }),
    };
    expect(statuses(await (await suite()).judge(change))).toEqual(["checks.tests FAIL"]);
  });

  it("lets the work add tests that need the new config", async () => {
    const judged = await (await suite()).judge({
      "test/built.test.sh": 'check "built" test -e built\n',
      ...configured({ prepare: "touch built", checks: { tests: "sh run.sh" } }),
    });
    expect(statuses(judged)).toEqual(["checks.tests PASS", "checks.tests.base PASS"]);
  });

  it("may be dropped if it does not pass there, which the verdict is told", async () => {
    const judged = await (await suite({}, { run: "no-such-runner" })).judge(configured({ checks: {} }));
    expect(judged.under([])).toMatchObject({ against: [], results: [{ status: "NOT_RUN" }] });
  });
});
