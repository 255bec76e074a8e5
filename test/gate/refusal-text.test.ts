import { expect, it } from "vitest";
import { remedyFor } from "../../src/gate/refusal-text.ts";

const REPORT = { passes: [], probes: [], blockerChecks: [], msc: [], earlierCriteria: [] };
const FAILED = { cause: "criteria", gaps: [{ id: "MSC-1", reason: "curl: (6) Could not resolve host: example.com" }] };

it.each([
  [{ sandboxed: true, network: false }, true],
  [{ sandboxed: true, network: true }, false],
  [{ sandboxed: false, network: false }, false],
])("mentions the network for a failed check only if it had none: %o", (pass, isMentioned) => {
  expect(remedyFor(FAILED, { ...REPORT, passes: [{ name: "criteria", ...pass }] }).includes("network: true")).toBe(
    isMentioned,
  );
});

it("does not ask for anything to be undone when nothing was changed", () => {
  expect(remedyFor({ cause: "diff", gaps: [] }, REPORT)).toMatch(/^Make the change/);
});

it("names `retire` when an earlier task's criterion fails", () => {
  const report = { ...REPORT, earlierCriteria: [{ status: "FAIL" }] };
  expect(remedyFor({ ...FAILED, cause: "checks" }, report)).toContain("`retire`");
});

it("does not speak of failing criteria when one passes on both trees", () => {
  const report = { ...REPORT, msc: [{ id: "MSC-1", kind: "change", baselineStatus: "PASS" }] };
  expect(remedyFor(FAILED, report)).toContain("must fail without it");
});
