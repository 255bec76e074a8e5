import { expect, it } from "vitest";
import { findingsOf, isRegression, rulingsOf, upheldProbes } from "../../machines/forge/rulings.ts";
import { passOf, soundContext, votesOf } from "../gate/sound-run.ts";

const FIRST = "oracle-auditor-1";
const rules = (ruling, reason = "because", probe = "PROBE-2") => ({ rulings: [{ probe, ruling, reason }] });
const blocker = (severity, citation = "app.js:1") => ({ severity, summary: `a ${severity} fault`, citation });

/** A forge whose second probe failed, after an appeal with these votes. */
const appealed = (...votes) =>
  soundContext({
    probes: [{ claim: "It adds" }, { claim: "It rounds" }],
    probing: passOf({ "PROBE-1": "PASS", "PROBE-2": "FAIL" }),
    votes: { appeal: votesOf("appeal", ...votes) },
  });

it("has no ruling before the panel has closed", () => {
  expect(rulingsOf({ ...appealed(), votes: {} })).toEqual([]);
});

it("takes the gravest of the seats' rulings on a probe", () => {
  expect(rulingsOf(appealed(rules("wrong"), rules("defect", "it loses data"), rules("minor")))).toEqual([
    { role: "oracle-auditor-2", probe: "PROBE-2", ruling: "defect", reason: "it loses data" },
  ]);
});

it.each([
  ["an approval", { summary: "sound" }, "wrong", "sound"],
  ["an objection", { verdict: "BLOCK", summary: "broken" }, "defect", "broken"],
  ["a blocker that cites its capture", { blockers: [blocker("minor", "PROBE-2.txt:3")] }, "minor", "a minor fault"],
  ["a blocker about something else", { summary: "sound", blockers: [blocker("minor")] }, "wrong", "sound"],
  ["a ruling on another probe", { summary: "sound", ...rules("minor", "rare", "PROBE-1") }, "wrong", "sound"],
])("reads the ruling on a probe from %s", (_, vote, ruling, reason) => {
  expect(rulingsOf(appealed(vote))).toEqual([{ role: FIRST, probe: "PROBE-2", ruling, reason }]);
});

it("takes no blocker to cite a probe that never ran", () => {
  const context = { ...appealed({ blockers: [blocker("minor")] }), probing: passOf({ "PROBE-1": "PASS" }) };
  expect(rulingsOf(context)).toMatchObject([{ ruling: "wrong" }]);
});

it.each([
  ["wrong", []],
  ["minor", []],
  ["defect", ["PROBE-2"]],
])("upholds, of a probe ruled %s, %j", (ruling, upheld) => {
  expect(upheldProbes(appealed(rules(ruling))).map(({ id }) => id)).toEqual(upheld);
});

it("does not excuse one probe along with another", () => {
  const rulings = [...rules("wrong", "", "PROBE-1").rulings, ...rules("defect").rulings];
  const context = { ...appealed({ rulings }), probing: passOf({ "PROBE-1": "FAIL", "PROBE-2": "FAIL" }) };
  expect(upheldProbes(context)).toMatchObject([{ id: "PROBE-2" }]);
});

it.each([
  ["passed", passOf({ P: "PASS" }), true],
  ["failed", passOf({ P: "FAIL" }), false],
  ["could not run", passOf({ P: "NOT_RUN" }), undefined],
  ["was not tried", undefined, undefined],
  ["failed without the old dependencies", { ...passOf({ P: "FAIL" }), lostDependencies: ["yarn.lock"] }, undefined],
])("knows whether a probe that %s on the base tree is a regression", (_, probingBefore, answer) => {
  expect(isRegression({ probingBefore }, "P")).toBe(answer);
});

const RAISED = {
  appeal: votesOf("appeal", { blockers: [{ ...blocker("minor"), run: "./show" }] }),
  quorum: votesOf("quorum", { verdict: "BLOCK", blockers: [blocker("major")] }),
};

it("lists the blockers that refused nothing as findings, the gravest first", () => {
  expect(findingsOf(soundContext({ votes: RAISED }))).toEqual([
    { role: FIRST, ...blocker("major") },
    { role: FIRST, ...blocker("minor") },
  ]);
});

it("keeps only the minor blockers of a refused run as findings", () => {
  expect(findingsOf(soundContext({ votes: RAISED, refusal: {} }))).toMatchObject([{ severity: "minor" }]);
});

it.each([
  ["the seat's reason", "only past 2^53", "only past 2^53"],
  ["its claim, where the seat gave no reason", "", "This does not hold: It rounds"],
])("reports a minor probe with %s", (_, reason, summary) => {
  expect(findingsOf(appealed(rules("minor", reason)))).toEqual([
    { role: FIRST, severity: "minor", summary, citation: "PROBE-2.txt" },
  ]);
});

it("reports a minor probe that never ran with no citation", () => {
  const context = { ...appealed(rules("minor")), probing: passOf({ "PROBE-1": "PASS" }) };
  expect(findingsOf(context)).toMatchObject([{ citation: "" }]);
});

it("reports a minor probe once when a blocker already cites it", () => {
  const blockers = [blocker("minor"), blocker("minor", "PROBE-2.txt:3")];
  expect(findingsOf(appealed({ blockers }))).toMatchObject(blockers);
});

it.each(["wrong", "defect"])("makes no finding of a probe ruled %s", (ruling) => {
  expect(findingsOf(appealed(rules(ruling)))).toEqual([]);
});
