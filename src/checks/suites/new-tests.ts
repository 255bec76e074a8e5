import { oldCodeWithNewTests } from "./base-tests.ts";
import { passingIn } from "./comparison.ts";
import { type ProjectCheck, type RunSetting, type Runs, runsOn } from "./suite-runs.ts";
import { nameOf } from "./test-result.ts";

/** The tests that the work adds and that pass without the rest of it, so that they guard nothing of this change. */
export async function newTestsPassingOnOldCode(
  check: ProjectCheck,
  setting: RunSetting,
  before: Runs,
  after: Runs,
): Promise<string[]> {
  const old = new Set(before.all.flatMap(({ tests }) => tests.map(nameOf)));
  const added = passingIn(after.latest).filter((name) => !old.has(name));
  if (added.length === 0) return [];
  const { work } = setting;
  const tree = await oldCodeWithNewTests(work);
  // Work that changes only tests has no old code.
  if (tree === work.baseTree || tree === work.tree) return [];
  const passing = new Set(passingIn((await runsOn(tree, check, setting)).latest));
  return added.filter((name) => passing.has(name));
}
