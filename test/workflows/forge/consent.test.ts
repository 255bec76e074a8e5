import { expect, it } from "vitest";
import { approving, byTurn, engineProject, GREETS, objecting, planning } from "../../support/engine.ts";
import { CRITERIA, planText } from "../../support/forge.ts";

const ONLINE = `network: true\n${CRITERIA}`;
const PROBE = { claim: "It greets anyone", run: "sh greet.sh probed | grep probed" };
const UNASKED = { consented: undefined };

async function online(roles = {}) {
  const project = await engineProject({ roles: { prover: planning(ONLINE, [], [PROBE]), ...roles } });
  delete process.env.CRUCIBLE_SANDBOX;
  project.write({ "greet.sh": GREETS.right });
  return project;
}

function asking(answer = true) {
  const questions = [];
  return { questions, confirm: async (question) => (questions.push(question), answer) };
}

it("shows a prover's criteria and probes in one question when they open the network", async () => {
  const { questions, confirm } = asking();
  expect((await (await online()).prove(UNASKED, { confirm })).status).toBe("COMPLETE");
  expect(questions).toEqual([expect.stringMatching(/network open[^]*greet.sh world[^]*greet.sh probed/)]);
});

it("runs nothing that the user declined", async () => {
  const { run } = await (await online()).prove(UNASKED, asking(false));
  expect([run.status, run.context.baseline]).toEqual(["HALTED", undefined]);
});

it("lets approve cover only the commands that were shown", async () => {
  const blocking = (call) => {
    const reply = objecting()(call);
    return { ...reply, blockers: [{ ...reply.blockers[0], run: "sh greet.sh later" }] };
  };
  const project = await online({ "oracle-auditor-3": byTurn(blocking, approving) });
  await project.prove(UNASKED);
  expect((await project.approve()).run.context.halt.reasons).toEqual([expect.stringContaining("greet.sh later")]);
  expect((await project.approve()).status).toBe("COMPLETE");
});

it("does not show a command twice", async () => {
  const project = await online({ "oracle-auditor-3": byTurn(objecting(), approving) });
  const { questions, confirm } = asking();
  await project.prove(UNASKED, { confirm });
  project.write({ "greet.sh": `${GREETS.right}# again\n` });
  expect((await project.resume({}, { confirm })).status).toBe("COMPLETE");
  expect(questions).toHaveLength(1);
});

it("takes a plan file as consent to its own commands, and not to a validator's", async () => {
  const project = await engineProject({ roles: { validator: () => ({ summary: "One", probes: [PROBE] }) } });
  delete process.env.CRUCIBLE_SANDBOX;
  const { run } = await project.forge({ ...UNASKED, planFile: project.planFile(planText(ONLINE)) });
  expect(run.context.halt.reasons[0].split("\n").slice(1)).toEqual([expect.stringContaining("greet.sh probed")]);
});

it("asks nothing under standing consent", async () => {
  const project = await online();
  process.env.CRUCIBLE_SANDBOX = "off";
  expect((await project.prove(UNASKED)).status).toBe("COMPLETE");
});
