// The further runs that decide whether a difference counts, and what caused it.
import { isNew, isShared, type Restoration, restorationsFor, restoredTree } from "./base-tests.ts";
import { type Difference, differencesBetween } from "./comparison.ts";
import { type SuiteComparison, type HiddenDifference, keyOf } from "./regressions.ts";
import { type ProjectCheck, type RunSetting, type Runs, runsOn, type SuiteRun } from "./suite-runs.ts";

type RunRestored = (restorations: Restoration[]) => Promise<{ run: SuiteRun; all: Difference[] }>;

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

/**
 * The scan makes a plan list each rewritten test under `edits`. That must not also excuse what a helper or a setting did,
 * so the other files are put back alone to see which is the cause.
 */
async function traceToFiles(
  differences: Difference[],
  restorations: Restoration[],
  tryWith: RunRestored,
): Promise<HiddenDifference[]> {
  const rewritten = restorations.filter(({ role }) => role === "rewritten");
  const others = restorations.filter(({ role }) => role !== "rewritten");
  if (differences.length === 0 || rewritten.length === 0 || others.length === 0) {
    return differences.map((difference) => ({ ...difference, suspects: restorations }));
  }
  const ofOthers = new Set((await tryWith(others)).all.map(keyOf));
  return differences.map((one) => ({ ...one, suspects: ofOthers.has(keyOf(one)) ? others : rewritten }));
}

/**
 * Without the work's new tests, sound work may miss a coverage threshold or leave a new package with no test. So a
 * failure that is no test's counts only if it also comes with those tests left in.
 */
async function traceWholeCheck(
  { restorations, hasTests }: { restorations: Restoration[]; hasTests: boolean },
  tryWith: RunRestored,
): Promise<HiddenDifference[]> {
  const fewer = restorations.filter((one) => (hasTests ? one.role === "settings" : isShared(one) || !isNew(one)));
  const { all } = fewer.length > 0 ? await tryWith(fewer) : { all: [] };
  const whole = all.filter(({ test }) => !test);
  return traceToFiles(whole, fewer, tryWith);
}

/** Has the base tree's tests and settings judge the new code. `known` already shows with the work's own. */
export async function tryBaseTests(
  check: ProjectCheck,
  setting: RunSetting,
  { before, known }: { before: Runs; known: Difference[] },
): Promise<SuiteComparison["baseTests"]> {
  const { work } = setting;
  const restorations = await restorationsFor(work, check.run);
  if (restorations.length === 0) return undefined;
  const tried = new Map<string, Runs>([[work.baseTree, before]]);
  const tryWith: RunRestored = async (some) => {
    const tree = await restoredTree(work, some);
    const runs = tried.get(tree) ?? (await runsOn(tree, check, setting));
    tried.set(tree, runs);
    return { all: await confirmedDifferences(before, runs), run: runs.latest };
  };
  const { run, all } = await tryWith(restorations);
  const seen = new Set(known.map(keyOf));
  const unseen = all.filter((difference) => !seen.has(keyOf(difference)));
  const ofTests = unseen.filter(({ test }) => test);
  const hasTests = before.latest.tests.length > 0;
  const whole = unseen.length > ofTests.length ? await traceWholeCheck({ restorations, hasTests }, tryWith) : [];
  return { run, all, restorations, hidden: [...whole, ...(await traceToFiles(ofTests, restorations, tryWith))] };
}
