import * as z from "zod";
import type { ProjectCheckResult } from "../../../machines/schemas/project-checks.ts";
import type { PassOptions } from "../pass.ts";
import { escapeUnreadable } from "../output/readable.ts";
import { passedIn, passesNothing, toleratedFailures } from "./comparison.ts";
import { confirmedDifferences, tryBaseTests } from "./confirmation.ts";
import { type SuiteComparison, type RegressionGroup, groupRegressions, summarise } from "./regressions.ts";
import { type ProjectCheck, type RunSetting, type Runs, runsOn, SuiteRecords } from "./suite-runs.ts";

type CheckSetting = RunSetting & Pick<PassOptions, "store">;

type NotRun = NonNullable<ProjectCheckResult["notRun"]>;

const notRunSchema = z.object({
  cause: z.enum(["too-slow", "passes-nothing"]),
  remedy: z.string(),
  capture: z.string(),
  sandboxed: z.boolean(),
  at: z.number(),
});

/** A check that fails faster than this costs little, so it is tried again on every tree in case the work has mended it. */
const WORTH_NOT_WAITING_MS = 10_000;
const NOT_WAITED_FOR_MS = 24 * 60 * 60 * 1000;
const NAMED_GROUPS = 10;
const MOST_NAMES_LISTED = 1000;

/** A kept failure may come from a server that was down at the time. It would hide a regression, so that tree is run again. */
async function dropStaleFailures({ network }: ProjectCheck, before: Runs, after: Runs): Promise<void> {
  const gaveUp = ({ all, latest }: Runs): boolean => all.every(passesNothing) && latest.ms < WORTH_NOT_WAITING_MS;
  if (!after.hasFresh && gaveUp(after)) await after.startOver();
  const hasFailed = before.all.some(({ ending }) => ending === "failed");
  const mayHaveChanged = network || gaveUp(before) || new Set(before.all.map(passedIn)).size > 1;
  if (!before.hasFresh && hasFailed && mayHaveChanged && after.latest.ending !== "passed") await before.startOver();
}

function whyNotRun({ name, timeout, network }: ProjectCheck, before: Runs, { all, latest }: Runs): NotRun | undefined {
  const key = `checks.${name} in .crucible/config.json`;
  if (all.every(({ ending }) => ending === "timed-out")) {
    const remedy = `It outlasts ${timeout} s, and did no better on the base tree. Give ${key} a longer "timeout", or a quicker command`;
    return { cause: "too-slow", remedy };
  }
  if (![...before.all, ...all].every(passesNothing)) return undefined;
  const opening = latest.sandboxed && !network ? ', add "network": true if it needs a server or the internet' : "";
  const seen = latest.quote && ` (${latest.quote})`;
  const remedy = `It passes nothing on either tree${seen}. Mend what it reports, install what it needs${opening}, or correct ${key}`;
  return { cause: "passes-nothing", remedy };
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

async function storeRegressions(
  name: string,
  groups: RegressionGroup[],
  { store, capture, baseTests }: Pick<PassOptions, "store"> & Pick<SuiteComparison, "baseTests"> & { capture: string },
): Promise<ProjectCheckResult["regressions"]> {
  const hasHidden = baseTests && groups.some(({ withBaseTests, isSilenced }) => withBaseTests || isSilenced);
  const other = hasHidden ? await store(`${name}.base-tests.txt`, baseTests.run.capture) : capture;
  const regressions = groups.map(({ names, isSilenced, ...group }, index) => ({
    ...group,
    tests: summarise(names, index < NAMED_GROUPS ? undefined : 0),
    capture: group.withBaseTests || isSilenced ? other : capture,
  }));
  if (regressions.some(({ tests }) => tests.count > tests.names.length))
    await store(`${name}.tests.txt`, listOf(groups));
  return regressions;
}

function toleratedIn(before: Runs, after: Runs): Partial<ProjectCheckResult> {
  const lists = Object.entries(toleratedFailures(before.all, after.all)).filter(([, names]) => names.length > 0);
  const wavers = [before, after].some(({ all }) => new Set(all.map(({ ending }) => ending)).size > 1);
  const failsOnBoth = [...before.all, ...after.all].every(({ ending }) => ending === "failed") && lists.length === 0;
  return {
    ...(wavers && { flaky: summarise([]) }),
    ...(failsOnBoth && { failingOnBoth: summarise([]) }),
    ...Object.fromEntries(lists.map(([key, names]) => [key, summarise(names)])),
  };
}

/** Runs one check on the base tree, on the judged tree, and on the new code with the base tree's tests. */
export async function runProjectCheck(check: ProjectCheck, setting: CheckSetting): Promise<ProjectCheckResult> {
  const { work, stamp, store } = setting;
  const { name, run } = check;
  const records = new SuiteRecords(work.project, check);
  const recordKeys = { "too-slow": ["not run"], "passes-nothing": ["not run", stamp ?? ""] };
  const given = Object.values(recordKeys)
    .map((key) => (stamp === undefined ? undefined : records.read(key, notRunSchema)))
    .find((record) => record && Math.abs(Date.now() - record.at) < NOT_WAITED_FOR_MS);
  if (given) {
    const { cause, remedy, sandboxed } = given;
    const notRun = { cause, remedy: `${remedy}. That was found on earlier trees, and it was not waited for again` };
    return { name, run, sandboxed, capture: await store(`${name}.txt`, given.capture), regressions: [], notRun };
  }

  const before = await runsOn(work.baseTree, check, setting);
  const after = work.tree === work.baseTree ? before : await runsOn(work.tree, check, setting);
  await dropStaleFailures(check, before, after);
  const differences = await confirmedDifferences(before, after);
  const { latest } = after;
  const notRun = differences.length === 0 ? whyNotRun(check, before, after) : undefined;
  const { sandboxed } = latest;
  const result = { name, run, sandboxed, capture: await store(`${name}.txt`, latest.capture) };
  if (notRun) {
    const isWorthRecord = stamp !== undefined && (notRun.cause === "too-slow" || latest.ms >= WORTH_NOT_WAITING_MS);
    const record = { ...notRun, sandboxed, capture: latest.capture, at: Date.now() };
    if (isWorthRecord) records.write(recordKeys[notRun.cause], record);
    return { ...result, regressions: [], notRun };
  }
  const isSettled = before.all.every(passesNothing) || differences.some(({ change }) => change === "unfinished");
  const baseTests = isSettled ? undefined : await tryBaseTests(check, setting, { before, known: differences });
  const groups = await groupRegressions(work, { differences, run: latest, baseTests });
  return {
    ...result,
    ...(latest.tests.length > 0 && { passed: passedIn(latest) }),
    regressions: await storeRegressions(name, groups, { store, capture: result.capture, baseTests }),
    ...toleratedIn(before, after),
  };
}
