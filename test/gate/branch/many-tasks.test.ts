// The sandbox is off, so that the build can count itself.
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { expectExit } from "../../support/forge.ts";
import { branchProject, prints } from "./support.ts";

const TASKS = Number(process.env.CRUCIBLE_TASKS ?? 4);

it(`builds as often for the last of ${TASKS} tasks as for the second`, async () => {
  const project = await branchProject({ branch: "main" });
  process.env.CRUCIBLE_SANDBOX = "off";
  const log = join(project.outside, "builds");
  project.configure({ prepare: `echo >> '${log}'` });
  project.commit();
  project.git("checkout", "-qb", "topic");
  const builds = async (work) => {
    writeFileSync(log, "");
    await work();
    return readFileSync(log).length;
  };
  const replay = async () =>
    expectExit(
      await project.crucible(["verify", "--base", "main", "--replay"], { env: { CRUCIBLE_SANDBOX: "off" } }),
      0,
    );
  const counts = [];
  for (let task = 1; task <= TASKS; task++) {
    const plan = prints(`${task}.sh`, task);
    const proving = await builds(() => project.committedTask({ [`${task}.sh`]: `echo ${task}\n` }, { plan }));
    if (task === 2 || task === TASKS) counts.push([proving, await builds(replay)]);
  }
  expect(counts).toEqual([
    [3, 1],
    [3, 1],
  ]);
}, 3_000_000);
