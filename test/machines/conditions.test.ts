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
