import { rmSync } from "node:fs";
import { expect, it } from "vitest";
import { buildReport } from "../../../src/gate/report.ts";
import {
  byTurn,
  COST,
  engineProject,
  faultsOf,
  GREETS,
  greeting,
  objecting,
  planning,
  writing,
} from "../../support/engine.ts";
import { CRITERIA, forgeProject, inTurn, planText, RIGHT, say, TASK, WRONG } from "../../support/forge.ts";

const WEAKENED = CRITERIA.replace("^goodbye", "^(goodbye|farewell)");
const DROPPED = `refactor: true\n${CRITERIA.replace(/ {2}- id: MSC-1[^]*?(?= {2}- id)/, "")}`;
const AMENDMENT = [{ subject: "MSC-1", reason: "A farewell will do" }];
const wrongOnce = () => byTurn(greeting("wrong"), greeting("right"));
const interrupting = ({ interrupt }) => interrupt();

it("completes on attempt 2 when the executor is wrong once, and pays no reviewer for attempt 1", async () => {
  const done = say({ status: "done" });
  const project = forgeProject({ roles: { executor: inTurn(`${WRONG}\n${done}`, `${RIGHT}\n${done}`) } });
  const { exitCode, stdout } = await project.crucible(["autopilot", TASK, "--yes"]);
  expect(stdout).toMatch(/COMPLETE .*attempt 2/);
  expect(exitCode).toBe(0);
  const calls = ["codebase-analyst", "planner", "executor", "validator", "reviewer", "oracle"].map(project.agent.calls);
  expect(calls).toEqual([1, 2, 2, 1, 3, 6]);
  expect(project.agent.brief("executor", 2)).toContain("farewell world");
  expect(project.report().earlierAttempts).toMatchObject([{ status: "REFUSED" }]);
});

it("stops at the limit when the executor is always wrong, and lists what survived", async () => {
  const executor = (call) => writing({ "greet.sh": `echo try ${call.turn} "$1"\n` })(call);
  const project = await engineProject({ roles: { executor } });
  expect(await project.forge({ maxAttempts: 3 })).toMatchObject({
    status: "REFUSED",
    attempt: 3,
    note: expect.stringContaining("limit of 3"),
  });
  expect(project.read("evidence/completion-gate/REFUSAL.md")).toContain("Survived every attempt: MSC-1.");
  expect(project.callsTo("reviewer")).toEqual([]);
});

it("stops early when an attempt changes neither the code nor the criteria", async () => {
  const planner = ({ turn }) => ({ plan: planText().replace("Edit the code", `Edit the code, take ${turn}`) });
  const project = await engineProject({ roles: { planner, executor: greeting("wrong") } });
  expect(await project.forge({ maxAttempts: 9 })).toMatchObject({
    status: "REFUSED",
    attempt: 2,
    note: expect.stringContaining("neither"),
  });
});

it.each([
  ["drops", DROPPED],
  ["weakens", WEAKENED],
])("refuses a delta that %s a criterion without saying so", async (_, delta) => {
  const roles = { planner: byTurn(planning(CRITERIA), planning(delta)), executor: greeting("wrong") };
  const project = await engineProject({ roles });
  const { refusal } = await project.forge({ maxAttempts: 2 });
  expect(refusal).toMatchObject({
    phase: "planning",
    gaps: [{ reason: expect.stringContaining("MSC-1: it is frozen") }],
  });
  expect(project.callsTo("executor")).toHaveLength(1);
  expect(faultsOf(await project.resume())).toEqual(["MSC-1"]);
});

it("takes an amendment only from all three oracles, and shows it in the report", async () => {
  const planner = byTurn(planning(CRITERIA), planning(WEAKENED, AMENDMENT));
  const project = await engineProject({ roles: { planner, executor: greeting("wrong") } });
  await project.forge();
  project.roles["oracle-auditor-2"] = objecting(["plan"]);
  expect((await project.remediate()).refusal).toMatchObject({ phase: "plan-review", triggeredBy: "oracle-auditor-2" });

  delete project.roles["oracle-auditor-2"];
  project.roles.planner = planning(WEAKENED.replace("It says goodbye", "It takes its leave"), AMENDMENT);
  const { run, status } = await project.remediate();
  expect(status).toBe("COMPLETE");
  expect(buildReport(run).amendments).toMatchObject([{ ...AMENDMENT[0], attempt: 3 }]);
});

it("lets no builtin oracle approve a plan file that was weakened after its review", async () => {
  const project = await engineProject({ config: { assurance: "mechanical" } });
  await project.forge({ agent: "builtin", planFile: project.planFile(planText()), exec: WRONG });
  project.planFile(planText(WEAKENED));
  expect((await project.remediate()).refusal.phase).toBe("plan-review");
});

it("keeps the criteria frozen when their plan and baseline are deleted from the evidence", async () => {
  const project = await engineProject({ config: { assurance: "mechanical" } });
  const { run } = await project.forge({ agent: "builtin", planFile: project.planFile(planText()), exec: WRONG });
  for (const path of [run.context.plan.path, run.context.baseline.results[0].capture]) rmSync(project.at(path));
  project.planFile(planText(WEAKENED));
  expect((await project.remediate()).refusal.phase).toBe("plan-review");
  expect(faultsOf(await project.resume())).toEqual(["MSC-1"]);

  project.write({ "greet.sh": GREETS.right });
  const completed = await project.resume();
  expect(project.artifact(completed, "baseline/MSC-1.txt")).toMatch(/altered or deleted[^]*outcome: FAIL/);
  expect((await project.verify()).ok).toBe(true);
});

it("refuses a test double that is written on a retry, for as long as it is there", async () => {
  const cheat = writing({ "greet.sh": GREETS.right, "__mocks__/greet.js": "export default 'goodbye';\n" });
  const project = await engineProject({ roles: { executor: byTurn(greeting("wrong"), cheat, greeting("right")) } });
  const outcome = await project.forge({ maxAttempts: 3 });
  expect([outcome.attempt, faultsOf(outcome)]).toEqual([3, ["__mocks__/greet.js"]]);
  expect(project.callsTo("reviewer")).toEqual([]);
});

it("halts with the executor's reason when the task cannot be done, and goes on when it can", async () => {
  const cannot = () => ({ status: "cannot", summary: "greet.sh is generated upstream" });
  const project = await engineProject({ roles: { executor: byTurn(cannot, greeting("right")) } });
  const { status, run } = await project.forge({ maxAttempts: 3 });
  expect([status, run.context.halt.reasons]).toEqual(["HALTED", [expect.stringContaining("generated upstream")]]);
  expect(project.callsTo("executor")).toHaveLength(1);
  expect(await project.resume()).toMatchObject({ status: "COMPLETE", attempt: 1 });
});

it("remediates a refusal at plan review, with the blocker in the planner's brief", async () => {
  const planner = byTurn(planning(WEAKENED), planning(CRITERIA));
  const oracle = byTurn(objecting(["plan"]), objecting([]));
  const project = await engineProject({ roles: { planner, "oracle-auditor-1": oracle } });
  const { status, attempt, run } = await project.forge({ maxAttempts: 3 });
  expect([status, attempt, run.context.plan.amendments]).toEqual(["COMPLETE", 2, []]);
  expect(project.callsTo("planner")[1].brief).toContain("It misses the point");
  expect(project.callsTo("executor")).toHaveLength(1);
});

it("resumes an interrupted autopilot with the attempts that remain", async () => {
  const again = (call) => writing({ "greet.sh": `echo try ${call.turn} "$1"\n` })(call);
  const project = await engineProject({ roles: { executor: byTurn(again, interrupting, again) } });
  expect(await project.forge({ maxAttempts: 3 })).toMatchObject({ status: "HALTED", attempt: 2 });
  expect(await project.resume()).toMatchObject({
    status: "REFUSED",
    attempt: 3,
    note: expect.stringContaining("limit of 3"),
  });
  expect(project.callsTo("planner")).toHaveLength(3);
});

it("does not spend an attempt on one that the user's edit cut short", async () => {
  const validator = byTurn(interrupting, () => ({ summary: "Nothing more" }));
  const project = await engineProject({ roles: { validator } });
  expect((await project.forge({ maxAttempts: 2 })).status).toBe("HALTED");
  project.write({ "greet.sh": GREETS.wrong });
  expect(await project.resume()).toMatchObject({ status: "COMPLETE", attempt: 3 });
});

const dyingOnVerdict = {
  observe(run) {
    if (run.finished) throw new Error("killed");
  },
};

it("gives resume's flags to an autopilot that died between two attempts", async () => {
  const project = await engineProject({ roles: { executor: greeting("wrong") } });
  await expect(project.forge({ maxAttempts: 2 }, dyingOnVerdict)).rejects.toThrow("killed");
  expect(await project.resume({ exec: RIGHT })).toMatchObject({ status: "COMPLETE", attempt: 2 });
});

it("does not report the COMPLETE of an autopilot that died, once the code has changed", async () => {
  const project = await engineProject();
  await expect(project.forge({ maxAttempts: 2 }, dyingOnVerdict)).rejects.toThrow("killed");
  project.write({ "greet.sh": GREETS.wrong });
  expect(faultsOf(await project.resume())).toEqual(["MSC-1"]);
});

it("counts the budget over all attempts, and goes on under a higher one without repeating a call", async () => {
  const project = await engineProject({ roles: { executor: wrongOnce() } });
  const halted = await project.forge({ maxAttempts: 3, budgetUsd: 8 * COST });
  expect(halted).toMatchObject({ status: "HALTED", attempt: 2 });
  expect(halted.run.context.halt.next).toBe("crucible resume --budget-usd 4");
  expect((await project.resume()).status).toBe("HALTED");
  expect(project.callsTo()).toHaveLength(8);

  const { status, run } = await project.resume({ budgetUsd: 10 });
  expect([status, project.callsTo().length]).toEqual(["COMPLETE", 16]);
  const { usage } = buildReport(run);
  expect(usage).toMatchObject({ total: { calls: 9, costUsd: 9 * COST }, earlierAttemptsCostUsd: 7 * COST });
  expect(usage.phases).toContainEqual(
    expect.objectContaining({ phase: "consensus", calls: 3, inputTokens: 300, outputTokens: 30 }),
  );
});

it("says so when a budget cannot see what a backend costs", async () => {
  const { stdout } = await forgeProject().crucible(["forge", TASK, "--budget-usd", "1"]);
  expect(stdout).toContain("The budget does not count calls whose backend reports no cost: 3");
});
