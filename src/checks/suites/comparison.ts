// Compares the runs of one check on two trees. Several tests may share a name, so each name is counted.
import type { Regression } from "../../../machines/schemas/project-checks.ts";
import { nameOf, type SuiteReport, type TestResult } from "./test-result.ts";

/** With no `test`, it is about the check as a whole. */
export interface Difference {
  change: Regression["change"];
  test?: TestResult;
  /** For a test that is gone: a new one that passes in its place. */
  successor?: string | undefined;
}

export function keyOf({ test }: Difference): string | undefined {
  return test && nameOf(test);
}

type Tally = Record<TestResult["status"], number> & { test: TestResult };

/** For each name, what each of the runs made of it. */
function tallies(runs: SuiteReport[]): Map<string, Tally[]> {
  const byName = new Map<string, Tally[]>();
  for (const [index, { tests }] of runs.entries()) {
    for (const test of tests) {
      const name = nameOf(test);
      const row = byName.get(name) ?? runs.map(() => ({ passed: 0, failed: 0, skipped: 0, test }));
      const tally = byName.set(name, row).get(name)?.[index];
      if (!tally) continue;
      tally[test.status]++;
      if (test.status === "failed") tally.test = test;
    }
  }
  return byName;
}

function least(row: Tally[] | undefined, status: TestResult["status"]): number {
  return row ? Math.min(...row.map((tally) => tally[status])) : 0;
}

function most(row: Tally[] | undefined, status: TestResult["status"]): number {
  return row ? Math.max(...row.map((tally) => tally[status])) : 0;
}

export function hasFailingTest({ tests }: SuiteReport): boolean {
  return tests.some(({ status }) => status === "failed");
}

export function passedIn({ tests }: SuiteReport): number {
  return tests.filter(({ status }) => status === "passed").length;
}

export function passesNothing(run: SuiteReport): boolean {
  return passedIn(run) === 0 && (run.ending !== "passed" || run.tests.length > 0);
}

export function passes(run: SuiteReport): boolean {
  return run.ending === "passed" && !passesNothing(run);
}

export function passingIn({ tests }: SuiteReport): string[] {
  return tests.filter(({ status }) => status === "passed").map(nameOf);
}

/** The tests that fail in every one of the runs. */
export function failingIn(runs: SuiteReport[]): string[] {
  return [...tallies(runs)].flatMap(([name, row]) => (least(row, "failed") > 0 ? name : []));
}

/** Hands out each new, passing test once, to a test of the same file and depth. */
function successors(old: Map<string, Tally[]>, now: Map<string, Tally[]>): (test?: TestResult) => string | undefined {
  const placeOf = (test?: TestResult): string => `${test?.titles.length} ${test?.file}`;
  const byPlace = new Map<string, string[]>();
  for (const [name, row] of now) {
    const place = placeOf(row[0]?.test);
    if (!byPlace.has(place)) byPlace.set(place, []);
    if (!old.has(name) && least(row, "passed") > 0) byPlace.get(place)?.push(name);
  }
  return (test) => byPlace.get(placeOf(test))?.pop();
}

/** What held in every run `before`, and in no run `after`. */
export function differencesBetween(before: SuiteReport[], after: SuiteReport[]): Difference[] {
  const ranOn = after.every(({ ending }) => ending === "timed-out");
  // A suite that could not even start before may simply be a slow one.
  if (ranOn && before.every((run) => run.ending !== "timed-out" && !passesNothing(run)))
    return [{ change: "unfinished" }];
  const wasGreen = before.every(({ ending }) => ending === "passed");
  const isUnreadToTheEnd = ranOn || [...before, ...after].every(({ isCut }) => isCut);
  const [old, now] = [tallies(before), tallies(after)];
  const differences: Difference[] = [];
  // A run that fails with no failing test failed in something else: a build, a threshold, a later command.
  const isRed = after.every(({ ending }) => ending !== "passed");
  const hasCollapsed = after.every(passesNothing) && !before.some(passesNothing);
  if ((wasGreen || hasCollapsed) && isRed && after.some((run) => run.ending === "failed" && !hasFailingTest(run))) {
    differences.push({ change: "failed" });
  }
  const successorOf = successors(old, now);
  for (const name of new Set([...old.keys(), ...now.keys()])) {
    const [was, is] = [old.get(name), now.get(name)];
    const test = (is?.find(({ failed }) => failed > 0) ?? was?.[0])?.test;
    const isLost = most(is, "passed") < least(was, "passed");
    const failsMore = (isLost ? most(is, "failed") : least(is, "failed")) > most(was, "failed");
    if (failsMore && (isLost || wasGreen)) differences.push({ change: "failed", test });
    else if (isLost && most(is, "skipped") > most(was, "skipped")) differences.push({ change: "skipped", test });
    else if (isLost && !isUnreadToTheEnd) differences.push({ change: "gone", test, successor: successorOf(test) });
  }
  return differences;
}

/** The names of the tests that fail or waver, and yet are no regression. */
export function toleratedFailures(
  before: SuiteReport[],
  after: SuiteReport[],
): Record<"failingOnBoth" | "newAndFailing" | "flaky", string[]> {
  const [old, now] = [tallies(before), tallies(after)];
  const wavers = (row: Tally[] | undefined): boolean =>
    least(row, "failed") < most(row, "failed") && least(row, "passed") < most(row, "passed");
  const failing = failingIn(after);
  const isNew = (name: string): boolean => most(old.get(name), "passed") + most(old.get(name), "failed") === 0;
  return {
    failingOnBoth: failing.filter((name) => least(old.get(name), "failed") > 0),
    newAndFailing: before.every(({ ending }) => ending === "passed") ? [] : failing.filter(isNew),
    flaky: [...now.keys()].filter((name) => wavers(old.get(name)) || wavers(now.get(name))),
  };
}
