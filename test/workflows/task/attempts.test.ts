import { expect, it } from "vitest";
import { byTurn, engineProject, faultsOf, GREETS, greeting, objecting, writing } from "../../support/engine.ts";
import { planText, RIGHT } from "../../support/forge.ts";

const probing = (run) => () => ({ summary: "One more case", probes: [{ claim: "It keeps a whole name", run }] });
const noProbes = () => ({ summary: "Nothing more" });

it("refuses every attempt while the executor's change to the config stands", async () => {
  const executor = writing({ "greet.sh": GREETS.right, ".crucible/config.json": '{"tests":"allow"}' });
  const project = await engineProject({ roles: { executor } });
  expect(await project.forge({ maxAttempts: 3 })).toMatchObject({ attempt: 1, refusal: { cause: "controls" } });
  for (const again of [project.resume, project.remediate]) {
    expect(await again()).toMatchObject({
      status: "REFUSED",
      attempt: 1,
      note: expect.stringContaining("crucible config accept"),
    });
  }
  project.configure({});
  expect(await project.resume()).toMatchObject({ status: "COMPLETE", attempt: 2 });
  expect(project.callsTo("executor")).toHaveLength(1);
});

it("never asks a seat again about the same code and criteria, by any route", async () => {
  const project = await engineProject({ roles: { "reviewer-b": byTurn(objecting(), objecting([])) } });
  const routes = [
    project.forge,
    project.resume,
    project.remediate,
    () => project.forge({ base: "HEAD" }),
    () => {
      project.configure({ timeouts: { check: 99 }, agents: { "reviewer-a": "codex" } });
      return project.resume();
    },
    () => {
      project.configure({ assurance: "partial" });
      return project.forge({ base: "HEAD", quick: true });
    },
    () => project.forge({ base: "HEAD", planFile: project.planFile(planText().replace("MSC-1", "A")) }),
  ];
  for (const route of routes) expect((await route()).refusal?.triggeredBy).toBe("reviewer-b");
  expect(project.callsTo("reviewer")).toHaveLength(3);

  project.write({ "greet.sh": `${GREETS.right}# reworked\n` });
  expect((await project.resume()).status).toBe("COMPLETE");
  project.write({ "greet.sh": GREETS.right });
  expect((await project.resume()).refusal?.triggeredBy).toBe("reviewer-b");
});

it("asks a replaced seat afresh, and tells it what its predecessor raised", async () => {
  const project = await engineProject({ roles: { "reviewer-b": byTurn(objecting(), objecting([])) } });
  await project.forge();
  project.configure({ agents: { "reviewer-b": "codex" } });
  expect((await project.resume()).status).toBe("COMPLETE");
  expect(project.callsTo("reviewer-b")[1]).toMatchObject({
    backend: "codex",
    brief: expect.stringContaining("It misses the point"),
  });
});

it("does not get round a blocked plan by resuming", async () => {
  const project = await engineProject({ roles: { "oracle-auditor-1": byTurn(objecting(["plan"]), objecting([])) } });
  await project.forge();
  project.write({ "greet.sh": GREETS.right });
  expect((await project.resume()).refusal.phase).toBe("plan-review");
  expect(project.callsTo("oracle")).toHaveLength(3);
});

it("runs a probe that once failed in every later attempt, whatever the validator then proposes", async () => {
  const firstWordOnly = { "greet.sh": 'echo goodbye "${1%% *}"\n' };
  const validator = byTurn(probing("sh greet.sh 'big world' | grep 'big world'"), noProbes);
  const roles = { validator, executor: writing(firstWordOnly), "oracle-auditor-1": objecting(["appeal"]) };
  const project = await engineProject({ roles });
  expect(faultsOf(await project.forge())).toEqual(["PROBE-1"]);
  project.write({ "greet.sh": GREETS.right });
  expect((await project.resume()).run.context.probing.results).toMatchObject([{ status: "PASS" }]);
  project.write({ "greet.sh": `${firstWordOnly["greet.sh"]}# again\n` });
  expect(faultsOf(await project.resume())).toEqual(["PROBE-1"]);
});

it("lets go of a probe that all three oracles found wrong", async () => {
  const project = await engineProject({ roles: { validator: byTurn(probing("sh greet.sh | grep adieu"), noProbes) } });
  expect((await project.forge()).status).toBe("COMPLETE");
  project.write({ NOTES: "later" });
  expect((await project.resume()).run.context.probes).toEqual([]);
});

it("refuses a quick run whose one oracle blocks, though two builtin seats approve", async () => {
  const project = await engineProject({ config: { assurance: "partial" }, roles: { "oracle-auditor-3": objecting() } });
  expect((await project.forge({ quick: true })).refusal).toMatchObject({
    phase: "quorum",
    triggeredBy: "oracle-auditor-3",
  });
  expect(project.callsTo().map(({ role }) => role)).toEqual([
    "planner",
    "oracle-auditor-3",
    "executor",
    "oracle-auditor-3",
  ]);
});

it("starts no quick run below the project's minimum", async () => {
  const project = await engineProject({ config: { assurance: "independent" } });
  await expect(project.forge({ quick: true })).rejects.toThrow('"assurance" in .crucible/config.json');
  expect(project.exists("evidence")).toBe(false);
});

it("fills every seat of a quick task once the minimum is raised", async () => {
  const project = await engineProject({ config: { assurance: "partial" } });
  await project.forge({ quick: true });
  expect(await project.verify()).toMatchObject({ ok: true, assurance: "partial" });
  project.configure({ assurance: "independent" });
  await project.resume();
  expect(await project.verify()).toMatchObject({ ok: true, assurance: "independent" });
});

it("does not take the user's own plan as consent to a model's", async () => {
  const project = await engineProject();
  expect((await project.forge({ consented: false })).status).toBe("HALTED");
  const planFile = project.planFile(planText());
  await expect(project.resume({ planFile, consented: true })).rejects.toThrow("already has a plan");
  expect((await project.resume()).run.context.baseline).toBeUndefined();
  expect((await project.approve()).status).toBe("COMPLETE");
});

it("runs an --exec line on remediate only", async () => {
  const project = await engineProject({ roles: { executor: greeting("right") } });
  await project.forge();
  project.write({ "greet.sh": GREETS.wrong });
  expect((await project.remediate({ exec: `${RIGHT}; echo '# again' >> greet.sh` })).status).toBe("COMPLETE");
  project.write({ "greet.sh": GREETS.wrong });
  expect(await project.resume({ exec: RIGHT })).toMatchObject({
    status: "REFUSED",
    note: expect.stringContaining("crucible remediate"),
  });
});
