import { once } from "node:events";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { build } from "esbuild";
import { execa } from "execa";
import fc from "fast-check";
import { expect, it } from "vitest";
import { sha256 } from "../../src/hash.ts";
import {
  appendLine,
  artifactsOf,
  chainedRow,
  DamagedEvidenceError,
  hashOfRow,
  impossibleEvent,
  NewerFormatError,
  nextLine,
  parseJournal,
  parseLine,
  unlessDamaged,
} from "../../src/evidence/journal.ts";
import { scratchFolder, writeFiles } from "../support/project.ts";

const ID = "20270101T000000.000Z-notes";
const SEEDED = { seed: 3, numRuns: 300 };

const rowAfter = (lines, text) =>
  nextLine(ID, lines, { event: { type: "note", text } } as never, "2027-01-01T00:00:00Z");
const bytesOf = (rows) => Buffer.from(rows.map((row) => `${row}\n`).join(""));
const textsIn = (bytes) => parseJournal(ID, bytes.toString()).lines.map(({ event }) => event["text"]);

function rowsOf(texts) {
  const lines = [];
  return texts.map((text) => {
    const row = rowAfter(lines, text);
    lines.push(parseLine(ID, lines, row));
    return row;
  });
}

const notes = fc.array(fc.string({ unit: fc.constantFrom("a", "\n", '"', "\\", "}", "語", "😀", "\u2028") }), {
  minLength: 2,
  maxLength: 5,
});

it("asks for an upgrade when a journal is in a later format, however its lines are hashed", () => {
  expect(() => parseJournal(ID, '{"v":4,"sum":"of another kind"}\n')).toThrow(NewerFormatError);
});

it("keeps to the format that a journal began in, and knows which formats there are", () => {
  const first = (v) =>
    parseLine(ID, [], chainedRow({ v, seq: 0, prev: sha256(ID) }, { at: "", event: { type: "note" } }));
  expect(parseLine(ID, [first(1)], rowAfter([first(1)], "next")).v).toBe(1);
  expect(() => first(0)).toThrow(DamagedEvidenceError);
  expect(() => first(4)).toThrow(/stored in format 4, .* up to format 3\. Please upgrade/);
});

it("records each file's latest hash, until a line releases the file", () => {
  const lines = [];
  for (const artifacts of [{ a: "1", b: "2" }, {}, { a: null, c: "3" }]) {
    const row = nextLine(ID, lines, { event: { type: "note" }, artifacts }, "");
    lines.push(parseLine(ID, lines, row));
    expect(hashOfRow(row)).toBe(lines.at(-1).hash);
  }
  expect(lines[1]).not.toHaveProperty("artifacts");
  expect(Object.fromEntries(artifactsOf(lines))).toEqual({ b: "2", c: "3" });
});

it("hands damage back as a value, and lets every other error through", () => {
  const throwing = (error) => () => {
    throw error;
  };
  expect(unlessDamaged(throwing(impossibleEvent(ID, 0))).message).toMatch(/^Line 1 of/);
  expect(() => unlessDamaged(throwing(new RangeError()))).toThrow(RangeError);
});

it("calls any changed byte damage", () => {
  const original = bytesOf(rowsOf(["one", "二"]));
  for (let at = 0; at < original.length; at += 1) {
    const flipped = at === '{"v":'.length ? 0x31 : original[at] ^ 1;
    for (const byte of [0, 0x0a, 0x20, 0xff, flipped].filter((other) => other !== original[at])) {
      expect(() => textsIn(Buffer.from(original).fill(byte, at, at + 1)), `byte ${at}`).toThrow(DamagedEvidenceError);
    }
  }
});

it("calls a line that is dropped, repeated or swapped damage", () => {
  const property = fc.property(notes, fc.nat(), fc.nat(), (texts, first, second) => {
    const rows = rowsOf(texts);
    const a = first % (rows.length - 1);
    const b = a + 1 + (second % (rows.length - 1 - a));
    for (const changed of [rows.toSpliced(a, 1), rows.toSpliced(b, 0, rows[a]), rows.with(a, rows[b]).with(b, rows[a])])
      expect(() => textsIn(bytesOf(changed))).toThrow(DamagedEvidenceError);
  });
  fc.assert(property, SEEDED);
});

it.each([
  ["is not a journal line", { event: "none" }],
  ["is in another format", { v: 1 }],
  ["does not follow", { seq: 2 }],
  ["does not follow", { prev: sha256(ID) }],
])("says that a line with a sound hash %s: %j", (problem, changes) => {
  const [first, second] = rowsOf(["one", "two"]);
  const hashed = JSON.stringify({ ...JSON.parse(second), hash: undefined, ...changes }).slice(0, -1);
  const bytes = bytesOf([first, `${hashed},"hash":"${sha256(hashed)}"}`]);
  expect(() => textsIn(bytes)).toThrow(`Line 2 of the journal of run ${ID} ${problem}`);
});

it("calls a journal damage under another run's name", () => {
  expect(() => parseJournal("another", bytesOf(rowsOf(["one"])).toString())).toThrow(DamagedEvidenceError);
});

it("recovers every whole line from any truncation, and goes on from there", () => {
  const path = join(scratchFolder(), "journal.jsonl");
  const property = fc.property(notes, fc.nat(), fc.integer({ min: -2, max: 250 }), (texts, row, past) => {
    const rows = rowsOf(texts);
    const cut = Math.max(0, bytesOf(rows.slice(0, row % (rows.length + 1))).length + past);
    const whole = texts.filter((_, index) => bytesOf(rows.slice(0, index + 1)).length - 1 <= cut);
    writeFileSync(path, bytesOf(rows).subarray(0, cut));
    const { lines, wholeBytes } = parseJournal(ID, readFileSync(path, "utf8"));
    expect(appendLine(path, wholeBytes, rowAfter(lines, "next"))).toBe(readFileSync(path).length - 1);
    expect(readFileSync(path)).toEqual(bytesOf(rowsOf([...whole, "next"])));
  });
  fc.assert(property, { ...SEEDED, numRuns: 150 });
});

it("leaves no file open", () => {
  const path = join(scratchFolder(), "journal.jsonl");
  const before = readdirSync("/dev/fd").length;
  for (let turn = 0; turn < 20; turn += 1) appendLine(path, 0, "row");
  expect(readdirSync("/dev/fd").length - before).toBeLessThan(10);
});

it("loses no line when thirty processes append at once", async () => {
  const folder = scratchFolder();
  const program = join(folder, "appender.mjs");
  await build({
    entryPoints: [join(import.meta.dirname, "appender.ts")],
    outfile: program,
    bundle: true,
    platform: "node",
    format: "esm",
    banner: { js: 'import{createRequire as requireAt}from"node:module";const require=requireAt(import.meta.url);' },
  });
  writeFiles(folder, { [`runs/${ID}/journal.jsonl`]: bytesOf(rowsOf(["start"])) });
  const names = Array.from({ length: 30 }, (_, index) => `p${index}`);
  const children = names.map((name) => execa(process.execPath, [program, folder, ID, name, "3"]));
  await Promise.all(children.map((child) => once(child.stdout, "data")));
  for (const child of children) child.stdin.end();
  await Promise.all(children);
  const expected = ["start", ...names.flatMap((name) => [0, 1, 2].map((turn) => `${name}.${turn}`))];
  const texts: string[] = textsIn(readFileSync(join(folder, "runs", ID, "journal.jsonl")));
  expect(texts.sort()).toEqual(expected.sort());
});
