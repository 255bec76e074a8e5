// Turns differences into regressions, each with the files that a plan must list to excuse it.
import type { Regression, Tests } from "../../../machines/schemas/project-checks.ts";
import { testArtifactKind } from "../../guard/testing/test-paths.ts";
import { shorten } from "../output/readable.ts";
import { isNew, isShared, type Restoration, type JudgedWork } from "./base-tests.ts";
import type { Difference } from "./comparison.ts";
import type { SuiteRun } from "./suite-runs.ts";
import { canHoldTests, locateTests, pathsIn, testFilesNamedIn } from "./test-files.ts";
import { nameOf } from "./test-result.ts";

/** A difference that shows only with the base tree's tests, and the restored files that may be its cause. */
export type HiddenDifference = Difference & { suspects: Restoration[] };

export interface SuiteComparison {
  differences: Difference[];
  run: SuiteRun;
  /** Present if the work changed tests or settings. `all` are that run's differences, hidden or not. */
  baseTests?: { run: SuiteRun; restorations: Restoration[]; all: Difference[]; hidden: HiddenDifference[] };
}

/** A regression with every test named. A silenced test's failure shows only in the run with the base tree's tests. */
export type RegressionGroup = Omit<Regression, "tests" | "capture"> & { names: string[]; isSilenced?: boolean };

const NAMES_IN_GROUP = 10;
const MOST_EXCUSES = 20;
const ORDER: Regression["change"][] = ["unfinished", "failed", "skipped", "gone"];

export function keyOf({ test }: Difference): string | undefined {
  return test && nameOf(test);
}

export function summarise(names: string[], most = NAMES_IN_GROUP): Tests {
  return { count: names.length, names: names.slice(0, most).map(shorten) };
}

/** The likeliest cause is a setting or a helper, then an old test. Otherwise listing any new test would excuse the failure. */
function likeliest(suspects: Restoration[]): string[] {
  const choices = [suspects.filter(isShared), suspects.filter((suspect) => !isNew(suspect))];
  return (choices.find((some) => some.length > 0) ?? suspects).map(({ path }) => path);
}

export async function groupRegressions(
  work: JudgedWork,
  { differences, run, baseTests }: SuiteComparison,
): Promise<RegressionGroup[]> {
  const hidden = baseTests?.hidden ?? [];
  if (differences.length + hidden.length === 0) return [];
  const paths = await pathsIn(work.project, work.baseTree);
  const tests = [...differences, ...hidden].flatMap(({ test }) => test ?? []);
  const filesOf = await locateTests(work.project, { tree: work.baseTree, paths }, tests);
  const changed = new Map(work.changes.map(({ path, status }) => [path, status]));
  const isUntouched = (path: string): boolean => !changed.has(path);
  const changedTests = work.changes.filter(({ path, before }) => before && canHoldTests(path)).map(({ path }) => path);
  const settings = (baseTests?.restorations ?? []).filter(({ role }) => role === "settings").map(({ path }) => path);
  const withBaseTests = new Map(baseTests?.all.map((difference) => [keyOf(difference), difference.change]));
  const named = testFilesNamedIn(run.capture, paths);
  // Most runners fail when they find no test, so work that deletes the last one cannot leave the check passing.
  const lost = differences.flatMap(({ test }) => (test ? [filesOf(test)] : []));
  const suite = lost.length > 0 ? lost.flat() : paths.filter((path) => testArtifactKind(path) === "test file");
  const isEmptied =
    run.tests.length === 0 && suite.length > 0 && suite.every((path) => changed.get(path) === "deleted");

  const groups = new Map<string, RegressionGroup>();
  const add = ({ test }: Difference, group: Omit<RegressionGroup, "names">): void => {
    const key = JSON.stringify(group);
    if (!groups.has(key)) groups.set(key, { ...group, excusedBy: group.excusedBy.slice(0, MOST_EXCUSES), names: [] });
    if (test) groups.get(key)?.names.push(nameOf(test));
  };
  for (const difference of differences) {
    const { change, test } = difference;
    const own = test ? filesOf(test) : [];
    const isSilenced = withBaseTests.get(keyOf(difference)) === "failed" && own.length > 0 && own.every(isUntouched);
    if (change === "unfinished") add(difference, { change, withBaseTests: false, excusedBy: [] });
    else if (isEmptied && !test)
      add(difference, { change: "gone", withBaseTests: false, excusedBy: [...new Set(suite)] });
    else if (change === "failed" || isSilenced) {
      // The work could have updated a test in a file that it changed, so one that still fails there is not obsolete.
      const excusedBy = (own.length > 0 ? own : named).filter(isUntouched);
      const details = test ? { isSilenced: change !== "failed" } : { quote: run.quote };
      add(difference, { change: "failed", withBaseTests: false, excusedBy, ...details });
    } else {
      // node:test counts a file as a test only until it has tests of its own.
      const path = test?.titles.length === 1 ? nameOf(test) : "";
      if (changed.get(path) === "modified" && testArtifactKind(path) && !withBaseTests.has(path)) continue;
      const stillPasses = baseTests !== undefined && !withBaseTests.has(keyOf(difference));
      const excusedBy = [...(own.length > 0 ? own : changedTests), ...(stillPasses ? settings : [])];
      add(difference, { change, withBaseTests: false, excusedBy });
    }
  }
  for (const difference of hidden) {
    const { change, test, suspects } = difference;
    const own = (test ? filesOf(test) : []).filter((path) => suspects.some((suspect) => suspect.path === path));
    // A test that never ran may have been stopped by another file that no longer compiles or loads.
    const others = own.length > 0 && change === "failed" ? [] : likeliest(suspects);
    const excusedBy = [...new Set([...own, ...others])];
    add(difference, { change, withBaseTests: true, excusedBy, ...(!test && { quote: baseTests?.run.quote }) });
  }
  return [...groups.values()].sort((a, b) => ORDER.indexOf(a.change) - ORDER.indexOf(b.change));
}
