import { expect, it } from "vitest";
import { remedyFor } from "../../src/gate/refusal-text.ts";

const FAILED = { cause: "criteria", gaps: [{ id: "MSC-1" }] };

it.each([
  [{ sandboxed: true, network: false }, true],
  [{ sandboxed: true, network: true }, false],
  [{ sandboxed: false, network: false }, false],
])("mentions the network for a failed check only if it had none: %o", (pass, isMentioned) => {
  expect(remedyFor(FAILED, { passes: [{ name: "criteria", ...pass }] }).includes("network: true")).toBe(isMentioned);
});

it("does not ask for anything to be undone when nothing was changed", () => {
  expect(remedyFor({ cause: "diff", gaps: [] }, { passes: [] })).toMatch(/^Make the change/);
});
