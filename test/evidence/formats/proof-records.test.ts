// Each record as docs/evidence.md gives it. A round trip cannot show a mistake that the writer and the reader share.
import { expect, it } from "vitest";
import { parseProof } from "../../../src/evidence/formats/v2/read-proof.ts";
import { proofText } from "../../../src/evidence/formats/v2/write-proof.ts";
import { DamagedEvidenceError } from "../../../src/evidence/journal.ts";
import { sha256 } from "../../../src/hash.ts";

const ID = "20270101T000000.000Z";
const HEAD = ["crucible-proof 2", `run "${ID}",null`];
const ENTRY = { mode: "100644", hash: "a".repeat(40), path: "a" };
const SIDE = `"100644 ${ENTRY.hash}"`;

const sealed = (lines) => `${lines.join("\n")}\nend ${sha256(`${lines.join("\n")}\n`)}\n`;
const read = (...records) => parseProof(ID, Buffer.from(sealed([...HEAD, ...records])));

function written({ lines = [], changes = [], files = {} }) {
  const contents = new Map(Object.entries<string>(files).map(([path, text]) => [path, Buffer.from(text)]));
  const rows = lines.map((line) => JSON.stringify(line));
  return proofText({ runId: ID, rootCommit: null, changes, rows, files: contents }).split("\n").slice(2, -2);
}

const CHANGES = [
  { status: "added", record: `change "a",null,${SIDE}`, after: ENTRY },
  { status: "modified", record: `change "a",${SIDE},${SIDE}`, before: ENTRY, after: ENTRY },
  { status: "deleted", record: `change "a",${SIDE},null`, before: ENTRY },
];

it.each(CHANGES)("reads a file that was $status", ({ record, ...change }) => {
  expect(read(record).changes).toEqual([{ path: "a", ...change }]);
});

it.each(CHANGES)("writes a file that was $status", ({ record, ...change }) => {
  expect(written({ changes: [{ path: "a", ...change }] })).toEqual([record]);
});

it("reads the hash of a file that is not kept", () => {
  const { rows } = read("line {}", `hash "a","${sha256("one")}"`);
  expect(JSON.parse(rows[0]).artifacts).toEqual({ a: sha256("one") });
});

it("forgets a file that a later line releases", () => {
  expect(read("line {}", 'text "a"', "|one", "line {}", 'hash "a",null').files.size).toBe(0);
});

it.each([
  ["is not kept", {}],
  ["has changed since its line", { a: "two" }],
])("writes only the hash of a file that %s", (_, files) => {
  const lines = [{ artifacts: { a: sha256("one") } }];
  expect(written({ lines, files })).toEqual(["line {}", `hash "a","${sha256("one")}"`]);
});

it("writes the JSON that a check saved as plain lines", () => {
  const text = "[\n  1\n]\n";
  const records = written({ lines: [{ artifacts: { "e/out.json": sha256(text) } }], files: { "e/out.json": text } });
  expect(records).toEqual(["line {}", 'text "e/out.json"', "|[", "|  1", "|]"]);
});

it.each([
  ["base64 under another key", { token: btoa("{}") }],
  ["a sealed value that would not come back the same", { sealed: btoa("{ }") }],
  ["a sealed null", { sealed: btoa("null") }],
])("leaves %s as it is", (_, line) => {
  expect(written({ lines: [line] })).toEqual([`line ${JSON.stringify(line)}`]);
});

/** With its quotes, the shortest value that is shared. */
const SHARED = "x".repeat(46);

it("writes a pointer to a repeated value of 48 characters", () => {
  expect(written({ lines: [{ a: SHARED }, { b: SHARED }] })[1]).toBe('line {"b":{"$same":"3/a"}}');
});

it("follows a pointer to a value of 48 characters", () => {
  const { rows } = read(`line {"a":"${SHARED}"}`, 'line {"b":{"$same":"3/a"}}');
  expect(JSON.parse(rows[1]).b).toBe(SHARED);
});

it("repeats a value whose pointer would be no shorter", () => {
  const key = "k".repeat(48 - '{"$same":"3/"}'.length);
  expect(written({ lines: [{ [key]: SHARED }, { b: SHARED }] })[1]).toBe(`line {"b":"${SHARED}"}`);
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
  expect(() => read(record)).toThrow(new RegExp(`at line 3: .*${problem}`));
});

it("calls a sealed file with another heading damaged", () => {
  expect(() => parseProof(ID, Buffer.from(sealed(["crucible-proof 1", HEAD[1]])))).toThrow(DamagedEvidenceError);
});

it("calls a proof damaged in which a replacement character became a byte that is not UTF-8", () => {
  const [before, after] = sealed([...HEAD, 'line {"a":"\ufffd"}']).split("\ufffd");
  expect(() => parseProof(ID, Buffer.from(`${before}\xff${after}`, "latin1"))).toThrow(DamagedEvidenceError);
});
