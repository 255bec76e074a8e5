import { expect, it } from "vitest";
import { amendmentsBetween, canonical } from "../../machines/forge/amendments.ts";

const [first, second] = ["A", "B"].map((id) => ({ id, run: `./check ${id}` }));
const FROZEN = {
  criteria: [first, second],
  services: { web: { run: "./serve" } },
  prepare: "make",
  protect: ["a", "b"],
  edits: ["c", "d"],
};

it("writes keys in one order at any depth, and leaves lists and plain values as they are", () => {
  expect(canonical({ c: [2, 1, { z: null, y: "ba" }], a: 1, b: true })).toBe(
    '{"a":1,"b":true,"c":[2,1,{"y":"ba","z":null}]}',
  );
  expect(canonical(undefined)).toBe("null");
});

it.each([
  ["A", { criteria: [second] }],
  ["B", { criteria: [first, { ...second, run: "true" }] }],
  ["services.web", { services: {} }],
  ["prepare", { prepare: undefined }],
  ["protect", { protect: ["a"] }],
  ["edits", { edits: ["c", "e"] }],
])("lists a weaker %s", (subject, changes) => {
  expect(amendmentsBetween(FROZEN, { ...FROZEN, ...changes }).map((one) => one.subject)).toEqual([subject]);
});

it("shows what was asked before and what is asked now", () => {
  expect(amendmentsBetween(FROZEN, { ...FROZEN, prepare: "true", protect: [], edits: ["e"] })).toEqual([
    { subject: "prepare", before: '"make"', after: '"true"' },
    { subject: "protect", before: '["a","b"]', after: "[]" },
    { subject: "edits", before: '["c","d"]', after: '["e"]' },
  ]);
});

it("lists nothing for a contract that only asks more, in any order", () => {
  const stricter = {
    criteria: [{ id: "C" }, second, first],
    services: { db: {}, ...FROZEN.services },
    prepare: "make",
    protect: ["b", "a", "z"],
    edits: ["d"],
  };
  expect(amendmentsBetween(FROZEN, stricter)).toEqual([]);
});

it("lists a path that no longer has to be absent", () => {
  expect(amendmentsBetween({ ...FROZEN, absent: ["a", "b"] }, { ...FROZEN, absent: ["a"] })).toEqual([
    { subject: "absent", before: '["a","b"]', after: '["a"]' },
  ]);
});

it("lists nothing when more has to be absent", () => {
  expect(amendmentsBetween({ ...FROZEN, absent: ["a"] }, { ...FROZEN, absent: ["a", "b"] })).toEqual([]);
});
