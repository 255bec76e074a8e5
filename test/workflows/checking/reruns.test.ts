import { rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { BROKEN, counter, suite } from "./support.ts";

const OLD = { "test/old.test.sh": 'check "old" false\n' };
const VACUOUS = { "test/new.test.sh": 'check "new" true\n' };
const DROPPED = { ".crucible/config.json": '{"checks":{}}' };

describe("runs that were kept while the machine lacked something", () => {
  const needing = (title) => ({ [`test/${title}.test.sh`]: `check "${title}" test ! -e ~/lacking\n` });
  const STOPS = "test ! -e ~/lacking && sh run.sh";

  async function mendedAfter(change, files, check) {
    const project = await suite(files, check);
    writeFileSync(join(project.home, "lacking"), "");
    const first = await project.judge(change);
    rmSync(join(project.home, "lacking"));
    return [first, await project.judge(change)];
  }

  it("neither halt the next attempt, nor hide a test that the work deleted", async () => {
    const [first, second] = await mendedAfter({ "test/b.test.sh": null }, { ...needing("a"), ...needing("b") }, {});
    expect([first.regressions, first.check.obstacle]).toEqual([[], expect.stringContaining("- a")]);
    expect([second.regressions, second.check.obstacle]).toEqual([["gone | b | test/b.test.sh"], undefined]);
  });

  it("hide no regression from a check whose failures are allowed", async () => {
    const [first, second] = await mendedAfter({ "shop.sh": BROKEN }, {}, { run: STOPS, allowFailures: true });
    expect(first.check).toMatchObject({
      regressions: [],
      failingOnBoth: { count: 0 },
      baseCapture: "tests.before.txt",
    });
    expect(second.regressions).toEqual(["failed | total | test/total.test.sh"]);
  });

  it("do not let the work drop the check", async () => {
    const [first, second] = await mendedAfter({ "shop.sh": BROKEN, ...DROPPED }, {}, { run: STOPS });
    expect([first.status([]), second.status([])]).toEqual(["NOT_RUN", "FAIL"]);
  });
});

it("does not run a suite again whose failures are accepted", async () => {
  const project = await suite(OLD, { run: "od -An -N8 -tx8 /dev/urandom; sh run.sh", allowFailures: true });
  const { stored } = await project.judge({ "a.txt": "" });
  expect(Object.keys(stored)).toEqual(["tests.txt", "tests.before.txt"]);
  expect((await project.judge({ "a.txt": "" })).stored).toEqual(stored);
});

it.each([
  ["passes", {}, "sh run.sh", { "a.txt": "" }, 2],
  ["has a failure to ask about", OLD, "sh run.sh", { "a.txt": "" }, 3],
  ["cannot be accepted, whatever tests are new", {}, "no-such-runner", VACUOUS, 2],
  [
    "has gained tests and skips them all",
    {},
    "cat test/*.tap || true",
    { "test/a.tap": "1..1\nok 1 - a # SKIP\n", "a.sh": "" },
    2,
  ],
  ["no longer finishes, whatever tests are new", {}, "sh run.sh", { "shop.sh": "sleep 600\n", ...VACUOUS }, 4],
])("makes no needless run of a check that %s", async (_how, files, run, change, runs) => {
  const counted = await counter();
  const timeout = "shop.sh" in change ? 1.5 : 60;
  await (await suite(files, { run: `echo ${counted.next}; ${run}`, network: true, timeout })).judge(change);
  expect(counted.runs).toBe(runs);
});

it("takes a check with no test to read for flaky when it fails once", async () => {
  const { next } = await counter();
  const { check } = await (await suite({}, { run: `test ${next} != 2`, network: true })).judge({ "a.txt": "" });
  expect([check.regressions, check.flaky, check.passed, check.failingOnBoth]).toEqual([
    [],
    { count: 0, names: [] },
    undefined,
    undefined,
  ]);
});

it("holds the work to a dropped check that has both passed and failed on the base tree", async () => {
  const { next } = await counter();
  const project = await suite({ "test/luck.test.sh": `check "luck" test ${next} != 4\n` }, { network: true });
  const status = async () => (await project.judge({ "shop.sh": BROKEN, ...DROPPED })).status([]);
  expect([await status(), await status()]).toEqual(["FAIL", "FAIL"]);
});

it("tries new tests on the old code only where the work may complete", async () => {
  const project = await suite();
  const idle = async (change) =>
    (await project.judge({ ...VACUOUS, "a.sh": "", ...change }, { triesNewTests: true })).check.passOnOldCode?.names;
  expect(await idle({ "test/tax.test.sh": null })).toEqual(["new"]);
  expect(await idle({ "test/tax.test.sh": null, "shop.sh": BROKEN })).toBeUndefined();
});

it("cites for each regression the run that shows it", async () => {
  const project = await suite();
  const cited = async (change) => {
    const { check, stored } = await project.judge(change);
    return [check.regressions.map(({ capture }) => capture), Object.keys(stored)];
  };
  const both = ["tests.txt", "tests.base-tests.txt"];
  expect(await cited({ "shop.sh": BROKEN, ...VACUOUS })).toEqual([["tests.txt"], ["tests.txt"]]);
  const rewritten = { "shop.sh": "total=2; tax=7\n", "test/tax.test.sh": 'check "tax" test $tax = 7\n' };
  expect(await cited(rewritten)).toEqual([both, both]);
});
