import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, it, vi } from "vitest";
import { engineProject, GREETS, planning, writing } from "../../support/engine.ts";
import { CRITERIA, forgeProject, RIGHT, TASK } from "../../support/forge.ts";

it("counts a file that the baseline left and the executor then wrote as work, but not a log", async () => {
  const planner = planning(`prepare: touch words.txt; date >> run.log\n${CRITERIA}`);
  const work = { "greet.sh": 'echo "$(cat words.txt)" "$1"\n', "words.txt": "goodbye\n", "run.log": "tried it\n" };
  const project = await engineProject({ roles: { planner, executor: writing(work) } });
  const { status, run } = await project.forge();
  expect([status, Object.keys(run.context.leftovers)]).toEqual(["COMPLETE", ["run.log"]]);
  expect(project.callsTo("reviewer-a")[0].brief).toContain("+goodbye");
  project.write({ "words.txt": "hello\n" });
  expect(await project.verify()).toMatchObject({ status: "STALE", changed: ["words.txt"] });
});

it("takes a committed leftover as code in the next task, and its absence from the fingerprint as no change", async () => {
  const planner = planning(`prepare: touch deps.lock; date >> run.log\n${CRITERIA}`);
  const project = await engineProject({ roles: { planner } });
  await project.forge();
  project.write({ "greet.sh": GREETS.hello });
  project.commit();
  const { refusal, run } = await project.forge({ base: "HEAD" });
  expect(Object.keys(run.context.leftovers)).toEqual(["run.log"]);
  expect(refusal.summary).toContain("Nothing was changed");
});

it("knows what checks left when the engine was killed under them, and not what the user wrote afterwards", async () => {
  const project = forgeProject({ config: { assurance: "mechanical", agents: { default: "builtin" } } });
  const waiting = join(project.outside, "waiting");
  const prepare = `if grep -q goodbye greet.sh; then date +%N >> visits; test -e ${waiting} || { touch ${waiting}; sleep 600; }; fi`;
  const forging = project.crucible([
    "forge",
    TASK,
    "--exec",
    RIGHT,
    "--plan",
    project.plan(`prepare: ${prepare}\n${CRITERIA}`),
  ]);
  const until = (holds) => vi.waitUntil(holds, { timeout: 100_000 });
  await until(() => existsSync(waiting));
  forging.kill("SIGKILL");
  await forging;
  await until(() => readdirSync(join(project.root, ".crucible/state")).some((name) => name.endsWith(".killed")));
  // File times tick coarsely, so the user's file must be seen to be later.
  await new Promise((resolve) => setTimeout(resolve, 50));
  project.write({ NOTES: "the user's" });

  expect((await project.crucible(["resume"])).exitCode).toBe(0);
  expect(project.report().leftovers).toEqual(["visits"]);
});
