// The further runs that decide whether a difference counts, what caused it, and whether a new test guards anything.
import { posix } from "node:path";
import { entryOn, type Restoration, restorationsFor, testChanges, treeWith } from "./base-tests.ts";
import { type Difference, differencesBetween, keyOf, passingIn } from "./comparison.ts";
import type { SuiteComparison, HiddenDifference } from "./regressions.ts";
import { type Runs, type RunSetting, runsOn, type SuiteRun } from "./suite-runs.ts";
import { nameOf, wholeTestOf } from "./test-result.ts";

type BaseTests = SuiteComparison["baseTests"];
type RunRestored = (restorations: Restoration[]) => Promise<{ run: SuiteRun; all: Difference[] }>;

const ROLES: Restoration["role"][] = ["rewritten", "settings", "helper", "extended", "new"];

/**
 * A failure may be bad luck, so it counts only after two runs, and one of them is made now rather than taken from an
 * earlier attempt. The base tree runs twice too, since a test that is flaky there, or is named anew each time, was not lost.
 */
export async function confirmedDifferences(before: Runs, after: Runs): Promise<Difference[]> {
  const current = (): Difference[] => differencesBetween(before.all, after.all);
  const hasFailure = (): boolean =>
    current().some(({ change }) => change === "failed" || after.latest.ending !== "passed");
  if (hasFailure() && (after.all.length < 2 || !after.hasFresh)) await after.again();
  if ((current().length > 0 && before.all.length < 2) || (hasFailure() && !before.hasFresh)) await before.again();
  return current();
}

/** Puts the files back one role after another. The cause of a difference is among those with which it first shows. */
async function traceToFiles(
  differences: Difference[],
  restorations: Restoration[],
  tryWith: RunRestored,
): Promise<HiddenDifference[]> {
  const traced = new Map<string | undefined, HiddenDifference>();
  const restored: Restoration[] = [];
  for (const role of ROLES) {
    const causes = restorations.filter((restoration) => restoration.role === role);
    const open = differences.filter((difference) => !traced.has(keyOf(difference)));
    if (causes.length === 0 || open.length === 0) continue;
    restored.push(...causes);
    const shown = new Map((await tryWith(restored)).all.map((one) => [keyOf(one), one.change]));
    for (const difference of open.filter((one) => shown.get(keyOf(one)) === one.change)) {
      traced.set(keyOf(difference), { ...difference, causes: causes.map(({ path }) => path) });
    }
  }
  return [...traced.values()];
}

/** Has the base tree's tests and settings judge the new code. `known` already shows with the work's own. */
export async function tryBaseTests(setting: RunSetting, before: Runs, known: Difference[]): Promise<BaseTests> {
  const { check, work } = setting;
  const restorations = await restorationsFor(work, check.run);
  if (restorations.length === 0) return undefined;
  const tried = new Map<string, Runs>([[work.baseTree, before]]);
  const tryWith: RunRestored = async (some) => {
    const entries = some.map(({ entry }) => entry);
    const tree = await treeWith(work.project, work.tree, entries);
    const runs = tried.get(tree) ?? (await runsOn(tree, setting));
    tried.set(tree, runs);
    return { all: await confirmedDifferences(before, runs), run: runs.latest };
  };
  const { run, all } = await tryWith(restorations);
  const seen = new Set(known.map(keyOf));
  const unseen = all.filter((difference) => !seen.has(keyOf(difference)));
  const [ofTests, whole] = [unseen.filter(({ test }) => test), unseen.filter(({ test }) => !test)];
  // Without the work's tests, sound work may miss a coverage threshold or leave a new package with no test. So a failure
  // that is no test's counts only if it also comes with those left in.
  const hasTests = before.latest.tests.length > 0;
  const fewer = restorations.filter(({ role }) => (hasTests ? role === "settings" : role !== "new"));
  const hidden = [
    ...(await traceToFiles(whole, fewer, tryWith)),
    ...(await traceToFiles(ofTests, restorations, tryWith)),
  ];
  return { run, all, restorations, hidden };
}

const MOST_RUNS = 3;

/** The tests that the work adds and that pass without the rest of it, so that they guard nothing of this change. */
export async function newTestsPassingOnOldCode(setting: RunSetting, before: Runs, after: Runs): Promise<string[]> {
  const { project, baseTree, tree } = setting.work;
  const old = new Set(before.all.flatMap(({ tests }) => tests.map(nameOf)));
  const passing = passingIn(after.latest);
  if (passing.every((name) => old.has(name))) return [];
  const found = new Set<string>();
  let changes = await testChanges(setting.work);
  for (let runs = 0; runs < MOST_RUNS && changes.length > 0; runs++) {
    const entries = changes.map((change) => entryOn("after", change));
    const mixed = await treeWith(project, baseTree, entries);
    // Work that changes only tests has no old code.
    if (mixed === tree) break;
    const { latest } = await runsOn(mixed, setting);
    const failed = new Set(latest.tests.filter(({ status }) => status === "failed").map(wholeTestOf));
    for (const test of latest.tests)
      if (test.status === "passed" && !failed.has(wholeTestOf(test))) found.add(nameOf(test));
    // With some runners a file that cannot load stops other tests too. Those get a run without the files that it blames.
    const ran = new Set(latest.tests.map(nameOf));
    const unblamed = changes.filter(({ path }) => !latest.capture.includes(posix.basename(path)));
    if (passing.every((name) => ran.has(name) || !old.has(name)) || unblamed.length === changes.length) break;
    changes = unblamed;
  }
  return passing.filter((name) => !old.has(name) && found.has(name));
}
