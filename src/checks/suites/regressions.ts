// Turns differences into regressions, each with the files that a plan must list to excuse it.
import type { Regression, Tests } from "../../../machines/schemas/project-checks.ts";
import { testArtifactKind } from "../../guard/testing/test-paths.ts";
import { shorten } from "../output/readable.ts";
import type { Restoration, JudgedWork } from "./base-tests.ts";
import { type Difference, keyOf, passingIn } from "./comparison.ts";
import type { SuiteRun } from "./suite-runs.ts";
import { canHoldTests, locateTests, pathsIn } from "./test-files.ts";
import { nameOf, type TestResult } from "./test-result.ts";

/** A difference that shows only with the base tree's tests, and the files whose putting back brought it out. */
export type HiddenDifference = Difference & { causes: string[] };

export interface SuiteComparison {
  differences: Difference[];
  run: SuiteRun;
  /** Present if the work changed tests or settings. `all` are that run's differences, hidden or not. */
  baseTests?: { run: SuiteRun; restorations: Restoration[]; all: Difference[]; hidden: HiddenDifference[] };
}

/** A regression with every test named. A silenced test's failure shows only in the run with the base tree's tests. */
export type RegressionGroup = Omit<Regression, "tests" | "capture"> & { names: string[]; isSilenced?: boolean };

type Finding = Omit<RegressionGroup, "names">;

const NAMES_IN_GROUP = 10;
const MOST_EXCUSES = 20;
const ORDER: Regression["change"][] = ["unfinished", "failed", "skipped", "gone"];

export function summarise(names: string[], most = NAMES_IN_GROUP): Tests {
  return { count: names.length, names: names.slice(0, most).map(shorten) };
}

export async function groupRegressions(work: JudgedWork, comparison: SuiteComparison): Promise<RegressionGroup[]> {
  const { differences, run, baseTests } = comparison;
  const hidden = baseTests?.hidden ?? [];
  if (differences.length + hidden.length === 0) return [];
  const paths = await pathsIn(work.project, work.baseTree);
  const tests = [...differences, ...hidden].flatMap(({ test }) => test ?? []);
  const filesOf = await locateTests(work.project, { tree: work.baseTree, paths }, tests);
  const changed = new Map(work.changes.map(({ path, status }) => [path, status]));
  // What differs when the new code runs with the tests as they were.
  const withOldTests = new Map((baseTests?.all ?? differences).map((difference) => [keyOf(difference), difference]));
  const passing = new Set(passingIn(run));

  /** The same test code passes under another name, which must therefore come from the product. */
  function isRenamed({ test, successor }: Difference): boolean {
    const isAsBefore = (path: string): boolean =>
      !changed.has(path) || baseTests?.restorations.some((restored) => restored.path === path) === true;
    return successor !== undefined && filesOf(test).every(isAsBefore);
  }

  /** Most runners fail when they find no test, so work that deletes the last one cannot leave the check passing. */
  function ofWholeCheck({ change }: Difference): Finding {
    if (change === "unfinished") return { change, withBaseTests: false, excusedBy: [] };
    const lost = differences.flatMap(({ test }) => filesOf(test));
    const suite = lost.length > 0 ? lost : paths.filter((path) => testArtifactKind(path) === "test file");
    const isEmptied =
      run.tests.length === 0 && suite.length > 0 && suite.every((path) => changed.get(path) === "deleted");
    if (isEmptied) return { change: "gone", withBaseTests: false, excusedBy: [...new Set(suite)] };
    return { change, withBaseTests: false, excusedBy: [], quote: run.quote };
  }

  function ofTest({ change }: Difference, test: TestResult): Finding | undefined {
    const [own, name] = [filesOf(test), nameOf(test)];
    const untouched = own.filter((path) => !changed.has(path));
    const asWritten = withOldTests.get(name);
    // The work could have updated a test in a file that it changed, so one that still fails there is not obsolete.
    if (change === "failed") return { change, withBaseTests: false, excusedBy: untouched };
    if (asWritten?.change === "failed" && untouched.length > 0)
      return { change: "failed", withBaseTests: false, excusedBy: own, isSilenced: true };
    if (asWritten?.successor && isRenamed(asWritten) && passing.has(asWritten.successor)) return undefined;
    // node:test counts a file as a test only until it has tests of its own.
    if (changed.get(name) === "modified" && testArtifactKind(name) && !asWritten) return undefined;
    const changedTests = work.changes.flatMap(({ path, before }) => (before && canHoldTests(path) ? path : []));
    const settings = baseTests?.restorations.flatMap(({ path, role }) => (role === "settings" ? path : [])) ?? [];
    const excusedBy = [...(own.length > 0 ? own : changedTests), ...(asWritten ? [] : settings)];
    return { change, withBaseTests: false, excusedBy };
  }

  function ofHidden(difference: HiddenDifference): Finding | undefined {
    const { change, test, causes } = difference;
    if (isRenamed(difference)) return undefined;
    const own = filesOf(test).filter((path) => causes.includes(path));
    // A test that never ran may have been stopped by another file that no longer compiles or loads.
    const excusedBy = own.length > 0 && change === "failed" ? own : [...new Set([...own, ...causes])];
    return { change, withBaseTests: true, excusedBy, ...(!test && { quote: baseTests?.run.quote }) };
  }

  const groups = new Map<string, RegressionGroup>();
  const add = ({ test }: Difference, finding: Finding | undefined): void => {
    if (!finding) return;
    const key = JSON.stringify(finding);
    if (!groups.has(key))
      groups.set(key, { ...finding, excusedBy: finding.excusedBy.slice(0, MOST_EXCUSES), names: [] });
    if (test) groups.get(key)?.names.push(nameOf(test));
  };
  for (const one of differences) add(one, one.test ? ofTest(one, one.test) : ofWholeCheck(one));
  for (const one of hidden) add(one, ofHidden(one));
  return [...groups.values()].sort((a, b) => ORDER.indexOf(a.change) - ORDER.indexOf(b.change));
}
