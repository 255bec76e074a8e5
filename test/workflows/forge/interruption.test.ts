import { existsSync, rmSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { expect, it, vi } from "vitest";
import { openOrders } from "../../../machines/workflow.ts";
import { currentRun } from "../../../src/evidence/current-run.ts";
import { openProject } from "../../../src/project/project.ts";
import {
  alsoRunning,
  CRITERIA,
  expectExit,
  expectNoProcess,
  processesOf,
  forgeProject,
  journalOf,
  mechanicalProject,
  planText,
  RIGHT,
  say,
  TASK,
  WRONG,
} from "../../support/forge.ts";
import { CLI } from "../../support/project.ts";

const PRELOAD = join(import.meta.dirname, "kill-after-sync.cjs");

function killedAfter(syncs, project, args, round = 0) {
  const env = { ...project.env, KILL_AFTER_SYNCS: String(syncs), ROUND: String(round) };
  return execa(process.execPath, ["--require", PRELOAD, CLI, ...args], {
    cwd: project.root,
    env,
    extendEnv: false,
    reject: false,
    all: true,
  });
}

/** Each process is killed as soon as it has added one event. Gives the roles that had an open order in each round. */
async function killAfterEveryEvent(project, flags) {
  const wanted: (string | undefined)[][] = [];
  let args = ["forge", TASK, ...flags];
  for (;;) {
    const run = currentRun(await openProject(project.root));
    if (run?.finished) return wanted;
    if (run) utimesSync(join(project.root, `evidence/runs/${run.id}/journal.jsonl.lock`), 0, 0);
    wanted.push(run ? openOrders(run.snapshot).map(({ role }) => role) : [undefined, "documentation-researcher"]);
    // The first of the two lines is the run's start, or its resumption.
    const { signal, all } = await killedAfter(2, project, args, wanted.length - 1);
    expect(signal, all).toBe("SIGKILL");
    args = ["resume"];
  }
}

it("completes though it is killed after every event, and repeats no finished call", { timeout: 600_000 }, async () => {
  const weak = say({ plan: planText(CRITERIA.replace("^goodbye", "^hello")) });
  const project = forgeProject({
    roles: {
      planner: `if [ $CALL = 1 ]; then\n${weak}else\n${say({ plan: planText() })}fi`,
      validator: say({ summary: "A wrong idea", probes: [{ claim: "It shouts", run: "sh greet.sh | grep GOODBYE" }] }),
    },
  });
  project.configure({
    agents: { default: project.agent.backend.replace("cmd:", "cmd:echo $ROUND $CRUCIBLE_ROLE >> ~/../calls; ") },
  });
  const wanted = await killAfterEveryEvent(project, ["--yes"]);

  for (const call of project.read("../calls").trimEnd().split("\n")) {
    const [round, role] = call.split(" ");
    expect(wanted[round], call).toContain(role);
  }
  const journal = journalOf(project);
  expect(journal.filter(({ event }) => event.type !== "run.resumed")).toHaveLength(wanted.length + 1);
  // The usual fourteen, one more draft, and the appeal's three seats.
  expect(journal.filter(({ call }) => call)).toHaveLength(18);
  expectExit(await project.crucible(["resume"]), 0);
  expect(project.runs()).toHaveLength(1);
  expect(project.report()).toMatchObject({ overall: "COMPLETE", probes: [{ status: "OVERRULED" }] });
  expectExit(await project.crucible(["verify"]), 0);
});

it("still refuses when it is killed on the way to a refusal, and takes over the lock that was left", async () => {
  const project = mechanicalProject();
  await killedAfter(16, project, ["forge", TASK, "--plan", project.plan(), "--exec", WRONG]);
  expect(journalOf(project).at(-1).event.type).toBe("diff.scanned");
  expect((await killedAfter(2, project, ["resume"])).signal).toBe("SIGKILL");
  expect(journalOf(project).at(-1).event.type).toBe("project.checked");
  expectExit(await project.crucible(["resume"]), 2, "MSC-1");
  expect(project.runs()).toHaveLength(1);
});

it.runIf(existsSync("/proc")).each([
  ["SIGINT", 3],
  ["SIGKILL", undefined],
] as const)("leaves no process behind on %s during a check, and resume finishes", async (signal, exitCode) => {
  const project = mechanicalProject({ files: { "wait.sh": "true\n" } });
  const hold = join(project.outside, "hold");
  writeFileSync(hold, "");
  const wait = `[ ! -e ${hold} ] || sleep 600`;
  const plan = project.plan(alsoRunning("sh wait.sh"));
  const forging = project.forge("--plan", plan, "--exec", `${RIGHT}; echo '${wait}' > wait.sh`);
  await vi.waitFor(() => expect(processesOf(project)).toContain("sleep 600"), { timeout: 60_000 });
  if (signal === "SIGINT") expectExit(await project.crucible(["resume"]), 1, `process ${forging.pid}`);
  forging.kill(signal);
  expectExit(await forging, exitCode);
  await expectNoProcess(project);
  rmSync(hold);
  expectExit(await project.crucible(["resume"]), 0);
  expect(project.runs()).toHaveLength(1);
});
