import { createServer } from "node:http";
import { describe, expect, it } from "vitest";
import { buildReport } from "../../../src/gate/report.ts";
import { approving, byTurn, engineProject, GREETS, objecting, planning } from "../../support/engine.ts";
import { alsoRunning, CRITERIA } from "../../support/forge.ts";

const JUDGE = "oracle-auditor-3";
const SHOUTS = { claim: "It shouts", run: "sh greet.sh x | grep GOODBYE" };
const STILL_HELLO = { claim: "It still says hello", run: "sh greet.sh x | grep hello" };
const SHOUTING = 'echo goodbye "$1" GOODBYE\n';

const ruling = (word) => (call) => ({
  ...approving(call),
  rulings: [{ probe: "PROBE-1", ruling: word, reason: `It is ${word}` }],
});

const blocking =
  (run, panels = ["judge"]) =>
  (call) => {
    const reply = objecting(panels)(call);
    return { ...reply, blockers: reply.blockers.map((blocker) => ({ ...blocker, run })) };
  };

async function proving(roles, probes = []) {
  const project = await engineProject({ roles: { prover: planning(CRITERIA, [], probes), ...roles } });
  project.write({ "greet.sh": GREETS.right });
  return project;
}

describe("a failed probe", () => {
  it("that is ruled wrong leaves no finding", async () => {
    const { run } = await (await proving({ [JUDGE]: ruling("wrong") }, [SHOUTS])).prove();
    expect(buildReport(run)).toMatchObject({ overall: "COMPLETE", probes: [{ status: "OVERRULED" }], findings: [] });
  });

  it("that is ruled minor becomes a finding", async () => {
    const { run } = await (await proving({ [JUDGE]: ruling("minor") }, [SHOUTS])).prove();
    expect(buildReport(run)).toMatchObject({ overall: "COMPLETE", findings: [{ summary: "It is minor" }] });
  });

  it("that is ruled a defect refuses, even beside an approval", async () => {
    const { refusal } = await (await proving({ [JUDGE]: ruling("defect") }, [SHOUTS])).prove();
    expect(refusal).toMatchObject({ cause: "probe", gaps: [{ id: "PROBE-1" }] });
  });

  it("is shown to the judge as a regression only if it passes on the base tree", async () => {
    const project = await proving({}, [SHOUTS, STILL_HELLO]);
    const { run } = await project.prove();
    expect(buildReport(run).probes.map(({ regression }) => regression)).toEqual([false, true]);
    expect(project.callsTo(JUDGE)[0].brief).toMatch(/PROBE-1: .* fails too\nPROBE-2: .* a regression/);
  });

  it("runs again in the retry", async () => {
    const project = await proving({ [JUDGE]: byTurn(ruling("defect"), approving) }, [SHOUTS]);
    await project.prove();
    project.write({ "greet.sh": SHOUTING });
    expect(buildReport((await project.resume()).run).probes).toMatchObject([{ claim: "It shouts", status: "PASS" }]);
  });

  it("gets the gravest of three oracles' rulings in a forge", async () => {
    const minorOnAppeal = (call) => (call.panel === "appeal" ? ruling("minor") : approving)(call);
    const validator = () => ({ summary: "One", probes: [SHOUTS] });
    const { run } = await (await engineProject({ roles: { validator, "oracle-auditor-2": minorOnAppeal } })).forge();
    expect(buildReport(run)).toMatchObject({ overall: "COMPLETE", findings: [{ role: "oracle-auditor-2" }] });
  });
});

describe("a blocker's script", () => {
  it("that fails refuses with its capture, and the seat is not asked again", async () => {
    const project = await proving({ [JUDGE]: blocking(SHOUTS.run) });
    expect((await project.prove()).refusal.gaps).toMatchObject([{ id: "BLOCKER-1", status: "FAIL" }]);
    expect(project.callsTo(JUDGE)).toHaveLength(1);
  });

  it("that fails becomes a probe of the next attempt", async () => {
    const project = await proving({ [JUDGE]: byTurn(blocking(SHOUTS.run), approving) });
    await project.prove();
    project.write({ "greet.sh": SHOUTING });
    expect((await project.resume()).run.context.probes).toMatchObject([{ run: SHOUTS.run }]);
  });

  it("that passes is shown to its seat, who may then approve", async () => {
    const project = await proving({ [JUDGE]: byTurn(blocking("sh greet.sh marker"), approving) });
    expect((await project.prove()).status).toBe("COMPLETE");
    expect(project.callsTo(JUDGE)[1].brief).toContain("goodbye marker");
  });

  it("that passes twice leaves the seat's second answer standing", async () => {
    const project = await proving({ [JUDGE]: blocking("sh greet.sh x") });
    expect((await project.prove()).refusal.cause).toBe("panel");
    expect(project.callsTo(JUDGE)).toHaveLength(2);
  });

  it("that fails is not outvoted by the other two oracles", async () => {
    const project = await engineProject({ roles: { "oracle-auditor-1": blocking(SHOUTS.run, ["quorum"]) } });
    expect((await project.forge()).refusal).toMatchObject({ phase: "quorum", gaps: [{ id: "BLOCKER-1" }] });
  });

  it("that is itself broken can be ruled wrong in the next attempt, on the same files", async () => {
    const project = await engineProject({ roles: { "oracle-auditor-1": blocking("sh no-such-file", ["quorum"]) } });
    await project.forge();
    expect((await project.resume()).status).toBe("COMPLETE");
  });

  it("has only its own seat asked again", async () => {
    const roles = { "reviewer-b": byTurn(blocking("sh greet.sh x", ["consensus"]), approving) };
    const project = await engineProject({ roles });
    expect((await project.forge()).status).toBe("COMPLETE");
    expect(["a", "b", "c"].map((seat) => project.callsTo(`reviewer-${seat}`).length)).toEqual([1, 2, 1]);
  });
});

describe("a criterion that has failed on the same files", () => {
  /** It fails on the work in the passes that `failing` numbers. The count is kept by a server, which outlives a pass. */
  async function flaky(failing) {
    let count = 0;
    const server = createServer((_, response) => response.writeHead(failing.includes(++count) ? 500 : 200).end());
    await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve).unref());
    const counter = `http://127.0.0.1:${server.address().port}`;
    const script = 'if grep -q goodbye greet.sh; then curl -fsS "$COUNTER"; fi';
    const project = await proving({ prover: planning(`network: true\nneeds: [COUNTER]\n${alsoRunning(script)}`) });
    process.env.COUNTER = counter;
    expect((await project.prove()).refusal.gaps).toMatchObject([{ id: "MSC-3" }]);
    return { project, ...(await project.resume()), passes: count };
  }

  it("must pass three times in a row, and the judge is told", async () => {
    const { project, status, passes } = await flaky([1]);
    expect([status, passes]).toEqual(["COMPLETE", 4]);
    expect(project.callsTo(JUDGE)[0].brief).toMatch(/Flaky criteria[^]*\nMSC-3\n/);
  });

  it("does not complete on one lucky pass", async () => {
    const { project, status } = await flaky([1, 3, 5]);
    expect([status, project.callsTo(JUDGE).length]).toEqual(["REFUSED", 0]);
  });
});
