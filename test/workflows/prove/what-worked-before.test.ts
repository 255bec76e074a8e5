import { describe, expect, it } from "vitest";
import { progressLine } from "../../../src/views/progress.ts";
import { byTurn, engineProject, GREETS, planning } from "../../support/engine.ts";
import { CRITERIA } from "../../support/forge.ts";

const JUDGE = "oracle-auditor-3";

describe("a project check that passed before and fails now", () => {
  const config = { checks: { lint: "if grep -n TODO greet.sh; then exit 1; fi" } };
  const work = { "greet.sh": `${GREETS.right}# TODO\n` };

  const waiting = ({ signal }) => new Promise((stop) => signal.addEventListener("abort", () => stop(undefined)));

  it("stops the prover, and refuses", async () => {
    const project = await engineProject({ config, roles: { prover: waiting } });
    project.write(work);
    const { refusal } = await project.prove();
    expect(refusal).toMatchObject({ cause: "checks", phase: "scan", gaps: [{ id: "checks.lint" }] });
    expect(project.callsTo(JUDGE)).toEqual([]);
  });

  it("refuses just the same when the prover was done first, whatever its plan excuses", async () => {
    const checks = { lint: `sleep 1; ${config.checks.lint}` };
    const project = await engineProject({ config: { checks } });
    project.write(work);
    const { refusal, run } = await project.prove();
    expect(refusal).toMatchObject({ cause: "checks", phase: "scan", gaps: [{ id: "checks.lint" }] });
    expect(run.lines.map(({ event }) => event.type).join()).toContain("plan.drafted,project.checked");
  });

  it("stops the prover too if it cannot start", async () => {
    const project = await engineProject({
      config: { checks: { lint: "no-such-program" } },
      roles: { prover: waiting },
    });
    project.write(work);
    expect((await project.prove()).run.context.halt.reasons).toEqual([expect.stringContaining("no-such-program")]);
  });

  it("refuses a forge whose plan leaves it out", async () => {
    const executor = ({ write }) => (write(work), { status: "done" });
    const project = await engineProject({ config, roles: { executor } });
    expect((await project.forge()).refusal).toMatchObject({ cause: "checks", gaps: [{ id: "checks.lint" }] });
  });

  it("is what remediate gives the executor, though there is no plan yet", async () => {
    const project = await engineProject({ config });
    project.write(work);
    await project.prove();
    expect((await project.remediate()).status).toBe("COMPLETE");
    expect(project.callsTo("executor")[0].brief).toContain("2:# TODO");
  });
});

describe("a criterion of the branch's earlier proof", () => {
  const FAREWELL = CRITERIA.replace("^goodbye", "^farewell");

  async function replacing(amendmentsFor) {
    const project = await engineProject();
    project.git("checkout", "-qb", "work");
    project.write({ "greet.sh": GREETS.right });
    const { run } = await project.prove();
    project.commit();
    project.write({ "greet.sh": GREETS.wrong });
    project.roles.prover = planning(FAREWELL, amendmentsFor(`${run.id}/MSC-1`));
    return { project, id: `${run.id}/MSC-1`, ...(await project.prove({ task: "Say farewell instead" })) };
  }

  it("refuses later work that breaks it", async () => {
    const { refusal, id } = await replacing(() => []);
    expect(refusal).toMatchObject({ cause: "checks", gaps: [{ id }] });
  });

  it("is shown with its failure to the prover, which is asked once more", async () => {
    const { project, id } = await replacing(() => []);
    expect(project.callsTo("prover")[2].brief).toContain(`${id}: It says goodbye`);
  });

  it("can be retired by an amendment, which the judge sees", async () => {
    const { project, status } = await replacing((subject) => [{ subject, reason: "The word is replaced" }]);
    expect([status, project.callsTo("prover").length]).toEqual(["COMPLETE", 2]);
    expect(project.callsTo(JUDGE)[1].brief).toContain("The word is replaced");
  });
});

it("names the check that is running, and how long it took last time", async () => {
  const project = await engineProject({ config: { checks: { lint: "sleep 0.3" } } });
  const lines: string[] = [];
  const observe = (run, running) => lines.push(progressLine(run, running, 0));
  project.write({ "greet.sh": GREETS.right });
  await project.prove({}, { observe });
  expect(lines.join("\n")).toMatch(/: lint(, prover)? ·/);
  project.write({ "greet.sh": `${GREETS.right}\n` });
  await project.prove({}, { observe });
  expect(lines.join("\n")).toMatch(/lint \([\d.]+s last time\)/);
});

describe("a prover's plan", () => {
  it("halts the run when it never passes the lint, and gets as many tries again on resuming", async () => {
    const prover = byTurn(...Array.from({ length: 5 }, () => planning("criteria: 7\n")), planning(undefined));
    const project = await engineProject({ roles: { prover } });
    project.write({ "greet.sh": GREETS.right });
    const halted = await project.prove();
    expect([halted.status, project.callsTo("prover").length]).toEqual(["HALTED", 3]);
    expect(halted.run.context.halt.reasons.join()).toContain("criteria");
    expect((await project.resume()).status).toBe("COMPLETE");
  });

  it("refuses the work when its criteria never tell before from after", async () => {
    const project = await engineProject({ roles: { prover: planning(CRITERIA.replace("^goodbye", "world")) } });
    project.write({ "greet.sh": GREETS.right });
    expect((await project.prove()).refusal).toMatchObject({ cause: "plan", gaps: [{ id: "MSC-1" }] });
  });
});

it("sends a plan whose service cannot start back before the executor is paid", async () => {
  const planner = planning(`services:\n  app: { run: no-such-program --port $PORT }\n${CRITERIA}`);
  const project = await engineProject({ roles: { planner } });
  expect((await project.forge()).refusal).toMatchObject({ cause: "plan", gaps: [{ id: "services.app" }] });
  expect(project.callsTo("executor")).toEqual([]);
});
