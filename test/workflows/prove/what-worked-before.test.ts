import { describe, expect, it } from "vitest";
import { engineProject, GREETS, planning } from "../../support/engine.ts";
import { CRITERIA } from "../../support/forge.ts";

const JUDGE = "oracle-auditor-3";

describe("a project check that passed before and fails now", () => {
  const config = { checks: { lint: "if grep -n TODO greet.sh; then exit 1; fi" } };
  const work = { "greet.sh": `${GREETS.right}# TODO\n` };

  it("refuses a prove at no call", async () => {
    const project = await engineProject({ config });
    project.write(work);
    expect((await project.prove()).refusal).toMatchObject({ cause: "checks", gaps: [{ id: "checks.lint" }] });
    expect(project.callsTo()).toEqual([]);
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

  it("is shown to the prover with its failure", async () => {
    const { project, id } = await replacing(() => []);
    expect(project.callsTo("prover")[1].brief).toContain(`${id}: It says goodbye`);
  });

  it("can be retired by an amendment, which the judge sees", async () => {
    const { project, status } = await replacing((subject) => [{ subject, reason: "The word is replaced" }]);
    expect(status).toBe("COMPLETE");
    expect(project.callsTo(JUDGE)[1].brief).toContain("The word is replaced");
  });
});

it("sends a plan whose service cannot start back before the executor is paid", async () => {
  const planner = planning(`services:\n  app: { run: no-such-program --port $PORT }\n${CRITERIA}`);
  const project = await engineProject({ roles: { planner } });
  expect((await project.forge()).refusal).toMatchObject({ cause: "plan", gaps: [{ id: "services.app" }] });
  expect(project.callsTo("executor")).toEqual([]);
});
