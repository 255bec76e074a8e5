// The records of a proof of format 2.
import { expect, it } from "vitest";
import { parseProof } from "../../../src/evidence/proof/text.ts";
import { DamagedEvidenceError, hashOfRow } from "../../../src/evidence/journal.ts";
import { sha256 } from "../../../src/hash.ts";

const ID = "20270101T000000.000Z";
const HEAD = ["crucible-proof 2", `run "${ID}",null`];
const ENTRY = { mode: "100644", hash: "a".repeat(40), path: "a" };
const SIDE = `"100644 ${ENTRY.hash}"`;

const sealed = (lines) => `${lines.join("\n")}\nend ${sha256(`${lines.join("\n")}\n`)}\n`;
const read = (...records) => parseProof(ID, Buffer.from(sealed([...HEAD, ...records])));

const CHANGES = [
  { status: "added", record: `change "a",null,${SIDE}`, after: ENTRY },
  { status: "modified", record: `change "a",${SIDE},${SIDE}`, before: ENTRY, after: ENTRY },
  { status: "deleted", record: `change "a",${SIDE},null`, before: ENTRY },
];

it.each(CHANGES)("reads a file that was $status", ({ record, ...change }) => {
  expect(read(record).changes).toEqual([{ path: "a", ...change }]);
});

it("reads the bytes of a name that is not UTF-8", () => {
  expect(JSON.stringify(read(`change "caf\ufffd",null,${SIDE},"caf\xe9"`).changes)).toContain("caf\xe9");
});

it("lays a JSON file out as it was written", () => {
  expect(String(read("line {}", 'json "a.json",{"a":1}').files.get("a.json"))).toBe('{\n  "a": 1\n}\n');
});

it("reads the hash of a file that is not kept", () => {
  const { rows } = read("line {}", `hash "a","${sha256("one")}"`);
  expect(JSON.parse(rows[0]).artifacts).toEqual({ a: sha256("one") });
});

it("chains each journal line to the one before, with its lists, nulls and sealed values", () => {
  const { rows } = read('line {"a":[1,null],"b":{"$sealed":{"c":2}}}', "line {}");
  expect(JSON.parse(rows[0])).toMatchObject({ prev: sha256(ID), a: [1, null], b: btoa('{"c":2}') });
  expect(JSON.parse(rows[1]).prev).toBe(hashOfRow(rows[0]));
});

it("takes no text under a record that holds no file", () => {
  expect(() => read("line {}", "|one")).toThrow("at line 4");
});

it("forgets a file that a later line releases", () => {
  expect(read("line {}", 'text "a"', "|one", "line {}", 'hash "a",null').files.size).toBe(0);
});

/** With its quotes, the shortest value that is shared. */
const SHARED = "x".repeat(46);

it("follows a pointer to a value of 48 characters", () => {
  const { rows } = read(`line {"a":"${SHARED}"}`, 'line {"b":{"$same":"3/a"}}');
  expect(JSON.parse(rows[1]).b).toBe(SHARED);
});

const nested = (depth) => `line ${"[".repeat(depth)}1${"]".repeat(depth)}`;

it("reads values nested 200 deep, and no deeper", () => {
  expect(read(nested(200)).rows).toHaveLength(1);
  expect(() => read(nested(201))).toThrow("nests too deeply");
});

it.each([
  ["nests too deeply", `line ${'{"$sealed":'.repeat(201)}1${"}".repeat(201)}`],
  ["no record that can stand there", 'note "a"'],
  ["no journal line records this file", 'text "a"'],
])("names the line of which it says: %s", (problem, record) => {
  expect(() => read(record)).toThrow(new RegExp(`at line 3, .*${problem}`));
});

it("calls a sealed file with another heading damaged", () => {
  expect(() => parseProof(ID, Buffer.from(sealed(["crucible-proof 1", HEAD[1]])))).toThrow(DamagedEvidenceError);
});

it("calls a proof damaged in which a replacement character became a byte that is not UTF-8", () => {
  const [before, after] = sealed([...HEAD, 'line {"a":"\ufffd"}']).split("\ufffd");
  expect(() => parseProof(ID, Buffer.from(`${before}\xff${after}`, "latin1"))).toThrow(DamagedEvidenceError);
});

it.each([
  [
    "repeats more than 64 MB",
    Array.from({ length: 40 }, (_, n) => `line ${JSON.stringify([1, 2].map(() => ({ $same: String(n + 3) })))}`),
  ],
  ["points at nothing", ['line {"$same":"4"}']],
  ["copies a line that holds no file", ['copy "a",3']],
  ["no record that can stand there", [`run "${ID}",null`]],
])("refuses a sealed proof that %s", (problem, records) => {
  expect(() => read(`line ["${SHARED}${SHARED}"]`, ...records)).toThrow(problem);
});

it("reads text with fragile lines and no final newline, a copy of it, and bytes", () => {
  const text = ['text "a"', '"one "', "|two", "\\ no newline at the end"];
  const { files } = read("line {}", ...text, 'copy "b",4', 'binary "c"', "|iQAB");
  expect([...files.values()]).toEqual(["one \ntwo", "one \ntwo", [0x89, 0, 1]].map((content) => Buffer.from(content)));
});
