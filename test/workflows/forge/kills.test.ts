// CRUCIBLE_KILLS=200 for the full measure, and CRUCIBLE_KILL_SEED for other moments.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import fc from "fast-check";
import { expect, it } from "vitest";
import { PATTERNS } from "../../../machines/patterns/machines.ts";
import { currentRun } from "../../../src/evidence/current-run.ts";
import { Run } from "../../../src/evidence/run.ts";
import { JOURNAL, kindOfRun, listRunIds, runFolder } from "../../../src/evidence/run-ids.ts";
import { openProject } from "../../../src/project/project.ts";
import { expectExit, expectNoProcess } from "../../support/forge.ts";
import { scratchFolder } from "../../support/project.ts";
import { EXIT_CODES, SCENARIOS, stage } from "./scenarios.ts";

const KILLS = Number(process.env.CRUCIBLE_KILLS ?? 11);
const SEED = Number(process.env.CRUCIBLE_KILL_SEED ?? 1);
const MOST_KILLS_IN_A_RUN = 3;

/** A moment is some time after some journal line, which spreads them over a run on a fast machine and a slow one alike. */
function moments(lines, seed) {
  const moment = fc.record({ line: fc.nat(lines - 1), ms: fc.nat(150) });
  return fc
    .sample(fc.noBias(fc.array(moment, { minLength: MOST_KILLS_IN_A_RUN, maxLength: MOST_KILLS_IN_A_RUN })), {
      seed,
      numRuns: 1,
    })[0]
    .sort((a, b) => a.line - b.line);
}

function linesWritten(opened) {
  const journals = listRunIds(opened).map((id) => readFileSync(join(runFolder(opened, id), JOURNAL), "utf8"));
  return journals
    .join("")
    .split("\n")
    .filter((row) => row && !row.includes('"run.resumed"')).length;
}

function newestPattern(opened) {
  const [id = ""] = listRunIds(opened);
  const workflow = PATTERNS.find(({ kind }) => kind === kindOfRun(id));
  return workflow && Run.open(workflow, opened, id);
}

async function killAt({ line, ms }, running, opened) {
  while (running.exitCode === null && linesWritten(opened) < line) await sleep(5);
  await sleep(ms);
  running.kill("SIGKILL");
}

/** Takes one job to its verdict, and gives the number of kills that struck it on the way. */
async function survive(scenario, plan) {
  const project = stage(scenario);
  const opened = await openProject(project.root);
  const [before, TMPDIR] = [project.usersWork(), scratchFolder()];
  let kills = 0;
  // A pattern that was killed after its verdict has nothing to resume.
  while (!newestPattern(opened)?.finished) {
    const running = project.crucible(listRunIds(opened).length > 0 ? ["resume"] : project.args, { env: { TMPDIR } });
    if (plan[kills]) await killAt(plan[kills], running, opened);
    const result = await running;
    await expectNoProcess(project);
    if (result.signal !== "SIGKILL") {
      expectExit(result, EXIT_CODES[scenario.status]);
      break;
    }
    kills += 1;
  }
  expect((newestPattern(opened) ?? currentRun(opened))?.status).toBe(scenario.status);
  expect(project.usersWork()).toEqual(before);
  if (scenario.delivers) expect(project.read(scenario.delivers[0])).toMatch(scenario.delivers[1]);
  if (!scenario.vendor) {
    expectExit(await project.crucible(["verify"]), EXIT_CODES[scenario.status], scenario.status);
    expect(project.git("status", "--porcelain")).not.toContain(".out");
    expect(readdirSync(TMPDIR)).toEqual([]);
    expect(project.report().msc[0].status).toBe(scenario.status === "COMPLETE" ? "PASS" : "FAIL");
  }
  if (scenario.attempts) expect(project.runs()).toHaveLength(scenario.attempts);
  return kills;
}

Object.entries(SCENARIOS).forEach(([name, scenario], index, all) => {
  const share = Math.ceil((KILLS - index) / all.length);
  it(`${name} reaches its verdict through ${share} kills`, { timeout: 120_000 * Math.max(1, share) }, async () => {
    for (let kills = 0, round = 0; kills < share; round += 1) {
      const plan = moments(scenario.lines, SEED * 100_000 + index * 1000 + round);
      kills += await survive(scenario, plan.slice(-(share - kills))).catch((error) => {
        error.message += `\nKilled at ${JSON.stringify(plan)}`;
        throw error;
      });
    }
  });
});
