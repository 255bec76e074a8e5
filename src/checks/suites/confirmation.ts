// The further runs that decide whether a difference counts, and what caused it.
import { type Restoration, restorationsFor, restoredTree } from "./base-tests.ts";
import { type Difference, differencesBetween, keyOf } from "./comparison.ts";
import type { SuiteComparison, HiddenDifference } from "./regressions.ts";
import { type ProjectCheck, type RunSetting, type Runs, runsOn, type SuiteRun } from "./suite-runs.ts";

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
