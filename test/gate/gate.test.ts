import { rmSync, symlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, it } from "vitest";
import { runFacts } from "../../src/gate/facts.ts";
import { gateFailures, gateGaps } from "../../src/gate/gate.ts";
import { writeFiles } from "../support/project.ts";
import { EARLIER, OWN, soundRun, votesOf } from "./sound-run.ts";

const gapsOf = (run) => gateGaps(run).map(({ id, reason }) => `${id}: ${reason}`);

it("finds no gap in a sound run", () => {
  expect(gapsOf(soundRun())).toEqual([]);
});

it("names a panel that never sat", () => {
  expect(gapsOf(soundRun({ quorum: undefined }))).toEqual(["journal: the final seats did not approve the work"]);
});

const results = (...statuses) => statuses.map((status) => ({ status }));

it.each([
  [{ msc: results("PASS"), probes: results("PASS", "OVERRULED") }, []],
  [{ overall: "REFUSED" }, ["its report is not that of a completed run"]],
  [{ msc: results("PASS", "NOT_RUN") }, ["not every criterion passed"]],
  [{ probes: results("PASS", "FAIL") }, ["a probe failed and was not overruled"]],
  [{ oracle_quorum: { decision: "BLOCKED", votes: [] } }, ["the final seats did not approve the work"]],
])("holds a completed run to what it recorded: %j", (changes, reasons) => {
  const run = { ...soundRun(), status: "COMPLETE" };
  const facts = runFacts(run);
  run.lines = [{ event: { facts: { ...facts, report: { ...facts.report, ...changes } } } }];
  expect(gapsOf(run)).toEqual(reasons.map((reason) => `journal: ${reason}`));
});

it("asks for no cited file of a run that is known only from its proof", () => {
  expect(
    gapsOf({ ...soundRun({ quorum: votesOf("quorum", { citations: ["app.js:1"] }) }), isProofAlone: true }),
  ).toEqual([]);
});

it("names an altered artifact, though nobody cites it", () => {
  const run = soundRun();
  writeFiles(run.project.root, { [EARLIER]: "other\n" });
  expect(gateGaps(run)).toEqual([
    { id: "artifact", status: "FAIL", citation: EARLIER, reason: `${EARLIER} was altered after it was recorded.` },
  ]);
});

it("does not call it damage when the system cannot read an artifact", () => {
  const run = soundRun();
  const folder = join(run.project.root, dirname(EARLIER));
  rmSync(folder, { recursive: true });
  symlinkSync(folder, folder);
  expect(() => gateGaps(run)).toThrow("ELOOP");
});

it.each([
  ["consensus", "reviewer-a"],
  ["quorum", "oracle-auditor-1"],
])("holds each approval in the %s to this run's evidence", (panel, role) => {
  const citing = (...citations) => gapsOf(soundRun({ [panel]: votesOf(panel, { citations }) }));
  expect(citing("app.js:1")).toEqual([`${role}: the approval cites no artifact of this run`]);
  expect(citing(`${OWN}:3`)).toEqual([`${role}: the citation "${OWN}:3" names no line of that file`]);
  expect(citing(OWN, "since-deleted.js:1")).toEqual([]);
});

it("lets an outvoted oracle cite only code", () => {
  expect(gapsOf(soundRun({ quorum: votesOf("quorum", { verdict: "BLOCK", citations: ["app.js:1"] }) }))).toEqual([]);
});

it("holds the run to the assurance that the project requires now", () => {
  const run = soundRun({ quorum: votesOf("quorum", { backend: "builtin" }) });
  run.context.settings.config.assurance = "partial";
  expect(gapsOf(run)).toEqual(["assurance: the run's assurance is partial, and the project requires independent"]);
  run.project.config.assurance = "partial";
  expect(gapsOf(run)).toEqual([]);
});

it("holds the run to the strictest of several configs", () => {
  const run = soundRun({ quorum: votesOf("quorum", { backend: "builtin" }) });
  run.context.settings.config.assurance = "partial";
  const codes = (...levels) =>
    gateFailures(run, { configs: levels.map((assurance) => ({ assurance })) }).map(({ code }) => code);
  expect([codes("partial", "mechanical"), codes("partial", "independent")]).toEqual([[], ["assurance"]]);
});

it("takes another fingerprint for an outdated verdict, not for damage", () => {
  const run = soundRun();
  run.context.tree = "judged";
  expect(gateFailures(run, { tree: "judged" })).toEqual([]);
  expect(gateFailures(run, { tree: "edited" })).toMatchObject([{ code: "fingerprint", kind: "outdated" }]);
});
