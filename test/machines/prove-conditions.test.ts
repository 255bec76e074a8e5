import { expect, it } from "vitest";
import {
  failuresOf,
  judgeMayAskForChecks,
  keepsFailing,
  projectChecksMayPass,
  proverMustSeeChecks,
  showingChecksToProver,
} from "../../machines/prove/conditions.ts";
import { passOf, soundContext } from "../gate/sound-run.ts";

const { settings } = soundContext();
const plan = { ...soundContext().plan, hash: "kept" };
const noCriteria = { hash: "prose", contract: { ...plan.contract, criteria: [] } };
const GIVEN_PLAN = { settings: { ...settings, options: { planFile: "plan.md" } } };
const refusedFor = (...ids) => ({ refusal: { gaps: ids.map((id) => ({ id })) } });

/** A prove that goes by the plan of its last attempt. */
const retry = ({ inherited = {}, ...changes } = {}) =>
  soundContext({
    kind: "prove",
    drafts: 1,
    tree: "now",
    plan,
    inherited: { history: [], frozen: { plan }, ...inherited },
    ...changes,
  });

it.each([
  ["on a retry", {}],
  ["on a change to prose", { plan: noCriteria, inherited: { frozen: undefined } }],
])("lets the judge ask for checks %s", (_, changes) => {
  expect(judgeMayAskForChecks(retry(changes))).toBe(true);
});

it.each([
  ["in a forge", { kind: "forge" }],
  ["a second time", { proverRequest: {} }],
  ["after the plan was corrected", { drafts: 2 }],
  ["when the prover has just written the plan", { plan: { ...plan, hash: "new" } }],
  ["when the user gave the plan", GIVEN_PLAN],
  ["when no agent is the prover", { settings: { ...settings, cast: { prover: "builtin" } } }],
  ["when it is asked again about a script", { askedAgain: ["oracle-auditor-3"] }],
])("does not let the judge ask for checks %s", (_, changes) => {
  expect(judgeMayAskForChecks(retry(changes))).toBe(false);
});

/** Each check has a failing test, which listing these files under `edits` would excuse. */
const failing = (excusedBy, ...names) => ({
  lostLockfiles: [],
  checks: names.map((name) => ({
    name,
    regressions: [{ change: "failed", tests: { count: 1, names: [] }, excusedBy }],
  })),
});
const unit = failing(["unit.js"], "unit");
const mixed = { ...unit, checks: [...unit.checks, ...failing([], "lint").checks] };
const first = (...history) => ({ inherited: { frozen: undefined, history } });

it.each([
  ["there are no project checks", { projectChecks: undefined, ...first() }],
  ["no check fails", { projectChecks: failing([]), ...first() }],
  ["a kept plan may excuse the test", {}],
  ["the user's plan may excuse the test", { ...first(), ...GIVEN_PLAN }],
  ["the same check refused the last attempt", first(refusedFor(), refusedFor(), refusedFor("C", "checks.unit"))],
])("goes on to a plan when %s", (_, changes) => {
  expect(projectChecksMayPass(retry({ plan: undefined, projectChecks: unit, ...changes }))).toBe(true);
});

it.each([
  ["no plan could excuse one of the failures", { projectChecks: mixed }],
  ["a test fails for the first time", first()],
  ["only another check refused the last attempt", first(refusedFor("checks.lint"))],
  [
    "one of two failures is new",
    { projectChecks: failing(["unit.js"], "unit", "e2e"), ...first(refusedFor("checks.unit")) },
  ],
])("refuses at no call when %s", (_, changes) => {
  expect(projectChecksMayPass(retry({ plan: undefined, projectChecks: unit, ...changes }))).toBe(false);
});

const validation = passOf({ change: "FAIL", preserve: "FAIL" });

it("holds the breaches against work whose criteria have not run", () => {
  const breaches = [{ id: "protect" }];
  expect(failuresOf(retry({ validation: undefined, scan: { breaches } }))).toEqual(breaches);
});

const again = { history: [refusedFor(), refusedFor(), refusedFor("other", "change")] };

it("has the prover look at a criterion that fails in two attempts running", () => {
  expect(keepsFailing(retry({ validation, inherited: again }))).toBe(true);
});

it.each([
  ["it fails for the first time", { inherited: {} }],
  ["another one failed last time", { inherited: { history: [refusedFor("change"), refusedFor("other")] } }],
  ["the prover has looked at this tree", { inherited: { ...again, reconsidered: "now" } }],
  ["the user gave the plan", { inherited: again, ...GIVEN_PLAN }],
])("does not ask the prover about a criterion when %s", (_, changes) => {
  expect(keepsFailing(retry({ validation, ...changes }))).toBe(false);
});

const drafted = (changes = {}) => retry({ plan: { ...plan, hash: "new" }, projectChecks: unit, ...changes });

it.each([
  ["it has just written the plan", {}, true],
  ["its plan is kept, and the user has spoken since", { plan, inherited: { hasSpoken: true } }, true],
  ["the kept plan was for prose", { plan: noCriteria, inherited: { frozen: { plan: noCriteria } } }, true],
  ["its plan is kept", { plan }, false],
  ["no check fails", { projectChecks: failing([]) }, false],
  ["it was asked after the checks had ended", { proverRequest: {} }, false],
  ["it has seen them", showingChecksToProver(drafted()), false],
  ["the user gave the plan", GIVEN_PLAN, false],
])("decides whether the prover must see a regression when %s", (_, changes, must) => {
  expect(proverMustSeeChecks(drafted(changes))).toBe(must);
});
