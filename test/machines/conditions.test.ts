import { expect, it } from "vitest";
import {
  keepsFrozenContract,
  mayCorrectPlan,
  needsExecution,
  unmetConditions,
} from "../../machines/forge/conditions.ts";
import { baselineFaults, failingCriteria, failingProbes } from "../../machines/forge/failures.ts";
import { assuranceOfRun } from "../../machines/forge/final-seats.ts";
import { passOf, soundContext, votesOf } from "../gate/sound-run.ts";

const { votes, plan } = soundContext();
const failedProbe = { probes: [{}], probing: passOf({ "PROBE-1": "FAIL" }) };

it.each([
  {},
  { probes: [{}], probing: passOf({ "PROBE-1": "PASS" }) },
  { ...failedProbe, votes: { ...votes, appeal: votesOf("appeal") } },
])("finds nothing unmet in a sound run (%#)", (changes) => {
  expect(unmetConditions(soundContext(changes))).toEqual([]);
});

it.each([
  ["the plan did not", { plan: undefined }],
  ["the plan did not", { baseline: passOf({ change: "PASS", preserve: "PASS" }) }],
  ["the plan did not", { votes: { ...votes, plan: undefined } }],
  ["the diff is", { scan: undefined }],
  ["the diff is", { scan: { changedFiles: 0, breaches: [] } }],
  ["the diff is", { scan: { changedFiles: 1, breaches: [{}] } }],
  ["not every criterion", { validation: passOf({ change: "PASS" }) }],
  ["a probe failed", { probes: undefined }],
  ["a probe failed", failedProbe],
  ["not indexed", { indexed: undefined }],
  ["the final seats", { votes: { ...votes, consensus: undefined } }],
  ["the final seats", { votes: { ...votes, quorum: undefined } }],
  ["assurance", { votes: { ...votes, quorum: votesOf("quorum", { backend: "builtin" }) } }],
])("names the one thing that is unmet: %s (%#)", (words, changes) => {
  expect(unmetConditions(soundContext(changes))).toEqual([expect.stringContaining(words)]);
});

it("tells a check that failed from one that never ran", () => {
  expect(failingCriteria(soundContext({ validation: passOf({ change: "FAIL", preserve: "NOT_RUN" }) }))).toEqual([
    { id: "change", status: "FAIL", citation: "change.txt", reason: "why" },
    { id: "preserve", status: "MISSING", citation: "preserve.txt", reason: "why" },
  ]);
  expect(failingProbes(soundContext({ probes: [{}] }))).toEqual([
    { id: "PROBE-1", status: "MISSING", citation: "", reason: "it was never run" },
  ]);
});

it("finds no failure before there is a plan or a probe", () => {
  const early = soundContext({ plan: undefined, probes: undefined });
  expect([baselineFaults(early), failingCriteria(early), failingProbes(early)]).toEqual([[], [], []]);
});

it("takes a seat that nobody was cast for as builtin", () => {
  expect(assuranceOfRun({ votes: {}, inherited: {}, settings: { cast: {} } })).toBe("mechanical");
});

it("faults a baseline in which a change passes, a preserve fails, or a criterion is left out", () => {
  const faults = (statuses) => baselineFaults(soundContext({ baseline: passOf(statuses) })).map(({ reason }) => reason);
  expect(faults({ change: "PASS", preserve: "FAIL" })).toEqual([
    expect.stringContaining("passes before the change"),
    expect.stringContaining("fails before the change: why"),
  ]);
  expect(faults({ change: "FAIL" })).toEqual(["it was never run"]);
});

it("lets the planner correct its plan twice, and never the user's own", () => {
  const may = (drafts, options = {}) => mayCorrectPlan({ drafts, settings: { options } });
  expect([may(1), may(2), may(3), may(1, { planFile: "plan.md" })]).toEqual([true, true, false, false]);
});

it.each([
  ["the same contract", {}, true],
  ["another contract", { plan: { contract: { ...plan.contract, prepare: "make" } } }, false],
  ["another base tree", { baseTree: "another" }, false],
  ["a plan that no oracle reviewed", { votes: [] }, false],
])("knows whether a review carries over to %s", (_, changes, carries) => {
  const frozen = { plan, votes: votes.plan, baseTree: "base", ...changes };
  expect(keepsFrozenContract(soundContext({ base: { tree: "base" }, inherited: { frozen } }))).toBe(carries);
});

it.each([
  ["forge", undefined, false, true],
  ["forge", undefined, true, false],
  ["remediate", {}, true, true],
  ["recheck", {}, false, false],
])("knows whether to execute: %s, frozen %j, work done %s", (mode, frozen, workIsDone, needed) => {
  expect(needsExecution({ mode, inherited: { frozen }, settings: { options: { workIsDone } } })).toBe(needed);
});

it.each(["consensus", "quorum"])("takes the assurance from who voted in the %s, not from who was to", (panel) => {
  const assurance = (sat) => assuranceOfRun(soundContext({ votes: sat }));
  expect(assurance({})).toBe("independent");
  expect(assurance({ [panel]: votesOf(panel, {}, {}, { backend: "builtin" }) })).toBe("partial");
});

it("counts corrections from when the prover was called in", () => {
  expect(mayCorrectPlan({ drafts: 3, uncountedDrafts: 1, settings: { options: {} } })).toBe(true);
});

it.each([
  ["a first attempt", "forge", undefined, false],
  ["a plan that names no base tree", "forge", { plan, votes: votes.plan }, true],
  ["a prove, which has no review", "prove", { plan, votes: [] }, true],
])("knows whether the baseline carries over for %s", (_, kind, frozen, carries) => {
  expect(keepsFrozenContract(soundContext({ kind, base: { tree: "base" }, inherited: { frozen } }))).toBe(carries);
});

it("executes nothing in a prove's first attempt", () => {
  expect(needsExecution({ kind: "prove", mode: "forge", inherited: {}, settings: { options: {} } })).toBe(false);
});

const scanOf = (...paths) => ({ changedFiles: paths.length, breaches: [], size: { paths, lines: 1 } });
const noCriteria = { contract: { ...plan.contract, criteria: [] }, amendments: [] };
const PROSE = {
  kind: "prove",
  settings: { ...soundContext().settings, config: { assurance: "mechanical" } },
  plan: noCriteria,
  scan: scanOf("README.md"),
  votes: { judge: votesOf("judge") },
};
const checked = (...regressions) => ({ projectChecks: { checks: [{ name: "unit", regressions }], lostLockfiles: [] } });
const earlier = (status, ...retired) => ({
  earlier: [{ id: "first/C", status }],
  plan: { ...plan, amendments: retired.map((subject) => ({ subject })) },
});
const bothPass = passOf({ change: "PASS", preserve: "PASS" });
const lostDependencies = ["yarn.lock"];
const troubles = [{ code: "no-program", subject: "change", reason: "no such program", capture: "" }];
const troubled = { ...soundContext().baseline, troubles };
const renewing = (frozenPlan) => ({ history: [], renews: { judged: [] }, frozen: { plan: frozenPlan } });

/** The first oracle is outvoted, and a script has run. */
function scripted(status, { role = "oracle-auditor-1", run = "./show" } = {}) {
  const blockers = [{ severity: "major" }, { severity: "major", run: "./show" }];
  return {
    votes: { ...votes, quorum: votesOf("quorum", { verdict: "BLOCK", blockers }) },
    scripts: [{ role, probe: { run }, result: { id: "S", status } }],
  };
}

it.each([
  ["prose that an agent judged with no criteria", PROSE],
  [
    "a renewal with an empty diff",
    { ...PROSE, scan: scanOf(), inherited: { history: [], renews: { judged: [{ assurance: "partial" }] } } },
  ],
  ["a renewal whose criteria pass on its base tree", { baseline: bothPass, inherited: renewing(plan) }],
  ["a project check that passes", checked()],
  ["an earlier criterion that passes", earlier("PASS")],
  ["an earlier criterion that was retired", earlier("FAIL", "other", "first/C")],
  [
    "a baseline without the old dependencies",
    { baseline: { ...passOf({ change: "PASS", preserve: "FAIL" }), troubles, lostDependencies } },
  ],
  ["a blocker's script that shows nothing", scripted("PASS")],
  ["a failing script of another seat", scripted("FAIL", { role: "oracle-auditor-2" })],
  ["a failing script that the seat has withdrawn", scripted("FAIL", { run: "./other" })],
])("finds nothing unmet with %s", (_, changes) => {
  expect(unmetConditions(soundContext(changes))).toEqual([]);
});

it.each([
  ["code with no criteria", "no criteria", { ...PROSE, scan: scanOf("README.md", "app.js") }],
  ["a forge with no criteria", "no criteria", { ...PROSE, kind: "forge", votes }],
  ["prose that no agent read", "no criteria", { ...PROSE, votes: { judge: votesOf("judge", { backend: "builtin" }) } }],
  ["prose with no baseline", "the plan did not", { ...PROSE, baseline: undefined }],
  ["prose with no validation", "not every criterion", { ...PROSE, validation: undefined }],
  ["a program that is not installed", "the plan did not", { baseline: troubled }],
  ["a retry whose criteria pass before", "the plan did not", { baseline: bothPass, inherited: { frozen: { plan } } }],
  [
    "a renewal's new criteria that pass before",
    "the plan did not",
    { baseline: bothPass, inherited: renewing(noCriteria) },
  ],
  ["a criterion that passes on both trees", "not every criterion", { before: bothPass }],
  [
    "a project check that fails",
    "not every criterion",
    checked({ change: "failed", tests: { count: 0 }, excusedBy: [] }),
  ],
  ["an earlier criterion that fails", "not every criterion", earlier("FAIL", "other")],
  ["a defect that an outvoted seat has shown", "the final seats", scripted("FAIL")],
])("does not complete %s", (_, words, changes) => {
  expect(unmetConditions(soundContext(changes))).toEqual([expect.stringContaining(words)]);
});

it("faults every criterion while there is no baseline", () => {
  expect(baselineFaults(soundContext({ baseline: undefined })).map(({ id }) => id)).toEqual(["change", "preserve"]);
});
