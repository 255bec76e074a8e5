import { posix } from "node:path";
import { removal } from "../../git/tree-store.ts";
import { restoredTree, testChanges } from "./base-tests.ts";
import { passingIn } from "./comparison.ts";
import { type ProjectCheck, type RunSetting, type Runs, runsOn } from "./suite-runs.ts";
import { nameOf } from "./test-result.ts";

const MOST_RUNS = 3;

/** The tests that the work adds and that pass without the rest of it, so that they guard nothing of this change. */
export async function newTestsPassingOnOldCode(
  check: ProjectCheck,
  setting: RunSetting,
  before: Runs,
  after: Runs,
): Promise<string[]> {
  const { project, baseTree, tree } = setting.work;
  const old = new Set(before.all.flatMap(({ tests }) => tests.map(nameOf)));
  const passing = passingIn(after.latest);
  if (passing.every((name) => old.has(name))) return [];
  const found = new Set<string>();
  let changes = await testChanges(setting.work);
  for (let runs = 0; runs < MOST_RUNS && changes.length > 0; runs++) {
    const entries = changes.flatMap((change) => change.after ?? (change.before ? removal(change.before) : []));
    const files = entries.map((entry) => ({ entry }));
    const mixed = await restoredTree({ project, tree: baseTree }, files);
    // Work that changes only tests has no old code.
    if (mixed === tree) break;
    const { latest } = await runsOn(mixed, check, setting);
    for (const name of passingIn(latest)) found.add(name);
    // With some runners a file that cannot load stops other tests too. Those get a run without the files that it blames.
    const ran = new Set(latest.tests.map(nameOf));
    const unblamed = changes.filter(({ path }) => !latest.capture.includes(posix.basename(path)));
    if (passing.every((name) => ran.has(name) || !old.has(name)) || unblamed.length === changes.length) break;
    changes = unblamed;
  }
  return passing.filter((name) => !old.has(name) && found.has(name));
}
