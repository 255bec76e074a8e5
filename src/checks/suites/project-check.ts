import type { ProjectCheckResult } from "../../../machines/schemas/project-checks.ts";
import { escapeUnreadable } from "../output/readable.ts";
import {
  differencesBetween,
  failingIn,
  keyOf,
  passedIn,
  passes,
  passesNothing,
  toleratedFailures,
} from "./comparison.ts";
import { confirmedDifferences, newTestsPassingOnOldCode, tryBaseTests } from "./confirmation.ts";
import { canBeAccepted, type Failure, failureOf, keyOfTest, keysOf } from "./failures.ts";
import { skippedAfterTests } from "./later-commands.ts";
import { type SuiteComparison, type RegressionGroup, groupRegressions, summarise } from "./regressions.ts";
import { type ProjectCheck, type RunSetting, type Runs, runsOn } from "./suite-runs.ts";
import type { PassOptions } from "../pass-context.ts";

export interface CheckSetting extends Omit<RunSetting, "check">, Pick<PassOptions, "store"> {
  /** What the user has accepted on this machine. */
  consents: Set<string>;
  /** Named tests that fail on the base tree too need nobody's acceptance. */
  acceptsOldFailures: boolean;
  triesNewTests: boolean;
}

type CheckRun = CheckSetting & RunSetting;

export interface CheckOutcome {
  result: ProjectCheckResult;
  /** The part of its failure that is no regression, and that nothing accepts. */
  unaccepted?: Failure | undefined;
}

/** A check that fails faster than this costs little, so it is tried again each time in case it has been mended. */
const QUICK_MS = 10_000;
const NAMED_GROUPS = 10;
const MOST_NAMES_LISTED = 1000;

function unacceptedIn(setting: CheckRun, before: Runs, after: Runs): Failure | undefined {
  const { check, consents, acceptsOldFailures } = setting;
  const failure = failureOf(after.all, differencesBetween(before.all, after.all));
  if (!failure || !canBeAccepted(failure)) return failure;
  if (check.allowFailures || keysOf(check, failure).every((key) => consents.has(key))) return undefined;
  if (failure.kind !== "tests") return failure;
  const isHarmless =
    acceptsOldFailures && !failure.run.mayMissTests && !skippedAfterTests(setting.work.project.root, check.run);
  const old = new Set(isHarmless ? before.all.flatMap((run) => failingIn([run])) : []);
  const tests = failure.tests.filter((test) => !old.has(test) && !consents.has(keyOfTest(check, test)));
  return tests.length > 0 ? { ...failure, tests } : undefined;
}

/** A kept failure may come from a server that was down, or a program that was missing. It could hide a regression. */
async function dropStaleFailures(setting: CheckRun, before: Runs, after: Runs): Promise<void> {
  const wouldHalt = (): boolean => unacceptedIn(setting, before, after) !== undefined;
  const gaveUp = ({ all, latest }: Runs): boolean => all.every(passesNothing) && latest.ms < QUICK_MS;
  const halted = wouldHalt();
  if (!after.hasFresh && (halted || gaveUp(after))) await after.startOver();
  if (before.hasFresh || before.all.every(passes)) return;
  const mayHaveChanged = setting.check.network || new Set(before.all.map(passedIn)).size > 1;
  if (halted || wouldHalt() || gaveUp(before) || (mayHaveChanged && !passes(after.latest))) await before.startOver();
}

/** The journal names only the first few tests of a group. */
function listOf(groups: RegressionGroup[]): string {
  const lines = groups.flatMap(({ change, withBaseTests, names }) =>
    names.map(
      (name) => `${change}${withBaseTests ? " with the base tree's tests" : ""}: ${name.replaceAll("\n", " ")}`,
    ),
  );
  const more = lines.length > MOST_NAMES_LISTED ? [`and ${lines.length - MOST_NAMES_LISTED} more`] : [];
  return escapeUnreadable(`${[...lines.slice(0, MOST_NAMES_LISTED), ...more].join("\n")}\n`);
}

async function resultOf({ check, work, store }: CheckRun, comparison: SuiteComparison): Promise<ProjectCheckResult> {
  const { name, run } = check;
  const { run: latest, baseTests } = comparison;
  const groups = await groupRegressions(work, comparison);
  const capture = await store(`${name}.txt`, latest.capture);
  const hasHidden = baseTests && groups.some(({ withBaseTests, isSilenced }) => withBaseTests || isSilenced);
  const other = hasHidden ? await store(`${name}.base-tests.txt`, baseTests.run.capture) : capture;
  const regressions = groups.map(({ names, isSilenced, ...group }, index) => ({
    ...group,
    tests: summarise(names, index < NAMED_GROUPS ? undefined : 0),
    capture: group.withBaseTests || isSilenced ? other : capture,
  }));
  if (regressions.some(({ tests }) => tests.count > tests.names.length))
    await store(`${name}.tests.txt`, listOf(groups));
  const passed = latest.tests.length > 0 ? passedIn(latest) : undefined;
  return { name, run, sandboxed: latest.sandboxed, capture, passed, regressions };
}

function toleratedIn(before: Runs, after: Runs, failure: Failure | undefined): Partial<ProjectCheckResult> {
  const lists = Object.entries(toleratedFailures(before.all, after.all)).filter(([, names]) => names.length > 0);
  const wavers = [before, after].some(({ all }) => new Set(all.map(({ ending }) => ending)).size > 1);
  return {
    ...(wavers && { flaky: summarise([]) }),
    ...(failure?.kind === "unreadable" && { failingOnBoth: summarise([]) }),
    ...Object.fromEntries(lists.map(([key, names]) => [key, summarise(names)])),
  };
}

export function withoutRunning(
  { name, run }: Pick<ProjectCheck, "name" | "run">,
  why: Pick<ProjectCheckResult, "leftOut" | "obstacle">,
): ProjectCheckResult {
  return { name, run, capture: "", sandboxed: true, regressions: [], ...why };
}

/** Runs one check on the base tree and on the work, and then each tree's tests on the other's code. */
export async function runProjectCheck(check: ProjectCheck, given: CheckSetting): Promise<CheckOutcome> {
  const setting = { ...given, check };
  const { work, store } = setting;
  const before = await runsOn(work.baseTree, setting);
  const after = work.tree === work.baseTree ? before : await runsOn(work.tree, setting);
  await dropStaleFailures(setting, before, after);
  // Nobody is asked about a failure that was only bad luck.
  const first = unacceptedIn(setting, before, after);
  if (first && canBeAccepted(first) && after.all.length < 2) await after.again();
  const differences = await confirmedDifferences(before, after);
  const failure = failureOf(after.all, differences);
  const unaccepted = unacceptedIn(setting, before, after);

  const isUnfinished = differences.some(({ change }) => change === "unfinished");
  const isSettled = before.all.every(passesNothing) || isUnfinished || (failure && !canBeAccepted(failure));
  const baseTests = isSettled ? undefined : await tryBaseTests(setting, before, differences);
  const result = await resultOf(setting, { differences, run: after.latest, baseTests });
  Object.assign(result, toleratedIn(before, after, failure));
  const mayComplete = !unaccepted && !differences.some(({ change }) => change === "failed" || isUnfinished);
  const idle = setting.triesNewTests && mayComplete ? await newTestsPassingOnOldCode(setting, before, after) : [];
  if (failure) result.baseCapture = await store(`${check.name}.before.txt`, before.latest.capture);
  if (idle.length > 0) result.passOnOldCode = summarise(idle);
  return { result, unaccepted };
}

/**
 * Runs a check of the base tree's config that the work dropped or changed, if it passes there. The work's own tests may
 * need the new config, so only what also shows with the base tree's tests counts.
 */
export async function runReplacedCheck(check: ProjectCheck, given: CheckSetting): Promise<CheckOutcome> {
  const setting = { ...given, check };
  const before = await runsOn(setting.work.baseTree, setting);
  if (!before.hasFresh && !before.all.some(passes) && before.latest.ending !== "timed-out") await before.startOver();
  if (!before.all.some(passes)) return { result: withoutRunning(check, { leftOut: "failed-before" }) };
  const after = await runsOn(setting.work.tree, setting);
  const known = await confirmedDifferences(before, after);
  const baseTests = await tryBaseTests(setting, before, known);
  const shown = new Set((baseTests?.all ?? known).map(keyOf));
  const differences = known.filter((difference) => shown.has(keyOf(difference)));
  const result = await resultOf(setting, { differences, run: after.latest, baseTests });
  return { result: { ...result, isReplaced: true } };
}
