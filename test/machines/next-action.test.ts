import { expect, it } from "vitest";
import { nextAction } from "../../machines/next-action.ts";

function after(status, more = {}) {
  const facts = { status, isClosed: false, awaitsExecution: false, canRepair: true, ...more };
  return (["next", "resume", "remediate"] as const).map((request) => nextAction(facts, request)).join(" ");
}

it.each([
  ["a halt", "HALTED", {}, "continue continue continue"],
  ["a failed criterion", "REFUSED", { cause: "criteria" }, "remediate recheck remediate"],
  ["a refusal with nobody to repair it", "REFUSED", { cause: "panel", canRepair: false }, "recheck recheck remediate"],
  ["a refusal that faults no work", "REFUSED", { cause: "stale" }, "recheck recheck recheck"],
  ["a verdict that stands", "COMPLETE", { stands: true, bringsWork: true }, "done done done"],
  ["a stale verdict", "COMPLETE", {}, "recheck recheck recheck"],
  ["a stale verdict, given more work", "COMPLETE", { bringsWork: true }, "recheck recheck remediate"],
  ["an older format's halt in review", "HALTED", { isClosed: true }, "recheck recheck recheck"],
  [
    "an older format's approved plan",
    "IN_PROGRESS",
    { isClosed: true, awaitsExecution: true },
    "remediate remediate remediate",
  ],
  ["an abandoned run", "ABANDONED", {}, "start start start"],
])("says what next, resume and remediate do after %s", (_, status, facts, expected) => {
  expect(after(status, facts)).toBe(expected);
});
