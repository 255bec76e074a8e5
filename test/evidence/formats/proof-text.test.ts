import fc from "fast-check";
import { expect, it } from "vitest";
import { parseProof } from "../../../src/evidence/formats/v2/read-proof.ts";
import { proofText } from "../../../src/evidence/formats/v2/write-proof.ts";
import { DamagedEvidenceError, NewerFormatError, nextLine, parseLine } from "../../../src/evidence/journal.ts";
import { sha256 } from "../../../src/hash.ts";

const ID = "20270101T000000.000Z";
const SEEDED = { seed: 11, numRuns: 150 };
const BLOB = "a".repeat(40);

/** A proof whose journal has a line for each step, which records that step's files. */
function proofOf(steps, changes = []) {
  const [lines, rows, files] = [[], [], new Map()];
  for (const [index, { data, contents = {} }] of steps.entries()) {
    const recorded = Object.entries<Buffer>(contents).map(
      ([name, content]) => [`e/${index}/${name}`, content] as const,
    );
    for (const [path, content] of recorded) files.set(path, content);
    const artifacts = Object.fromEntries(recorded.map(([path, content]) => [path, sha256(content)]));
    rows.push(nextLine(ID, lines, { event: { type: "note", data }, artifacts } as never, "2027-01-01T00:00:00Z"));
    lines.push(parseLine(ID, lines, rows.at(-1)));
  }
  return { runId: ID, rootCommit: BLOB, changes, rows, files };
}

const read = (text) => parseProof(ID, Buffer.from(text));
const sealed = (lines) => `${lines.join("\n")}\nend ${sha256(`${lines.join("\n")}\n`)}\n`;
const bodyOf = (text) => text.split("\n").slice(0, -2);

const awkward = fc.string({
  unit: fc.constantFrom(
    ...'a \t\r\n\0\\"|$/~語'.split(""),
    "\u00a0",
    "\u2028",
    "\u202e",
    "\ufeff",
    "😀",
    "end ",
    "=======",
    "\x1b[1m",
  ),
});
const LONG = "a sentence that is long enough to be stored only once, wherever it stands";
const { json } = fc.letrec((tie) => ({
  json: fc.oneof(
    { maxDepth: 3 },
    fc.oneof(awkward, fc.integer(), fc.constantFrom(null, true, LONG, btoa(JSON.stringify({ LONG })))),
    fc.array(tie("json"), { maxLength: 3 }),
    fc.dictionary(fc.constantFrom("a", "$same", "$sealed", "$$", "sealed", "a/b", "0", "__proto__"), tie("json"), {
      maxKeys: 3,
    }),
  ),
}));
const content = fc.oneof(
  awkward.map((text) => Buffer.from(text)),
  fc.uint8Array({ maxLength: 300 }).map((bytes) => Buffer.from(bytes)),
  json.map((value) => Buffer.from(`${JSON.stringify(value, null, 2)}\n`)),
);
const step = fc.record({
  data: json,
  contents: fc.dictionary(fc.oneof(awkward, fc.constant("report.json")), content, { maxKeys: 3 }),
});
const proofs = fc.array(step, { minLength: 1, maxLength: 4 }).map((steps) => proofOf(steps));

const SAMPLE = proofOf(
  [
    { data: { LONG }, contents: { "a.txt": Buffer.from("one \ntwo"), "b.png": Buffer.from([0x89, 0, 1]) } },
    { data: { sealed: btoa(JSON.stringify({ LONG })) }, contents: { "c.txt": Buffer.from("one \ntwo") } },
    { data: 1, contents: { "report.json": Buffer.from(`${JSON.stringify({ LONG }, null, 2)}\n`) } },
  ],
  [{ path: "caf\ufffd", status: "added", after: { mode: "100755", hash: BLOB, path: "caf\xe9" } }],
);

it("gives back the journal and every file, byte for byte", () => {
  fc.assert(
    fc.property(proofs, (proof) => {
      expect(read(proofText(proof))).toEqual(proof);
    }),
    SEEDED,
  );
});

it("gives back a changed file whose name is not UTF-8", () => {
  expect(read(proofText(SAMPLE)).changes).toEqual(SAMPLE.changes);
});

it("stores a repeated value once, and a sealed vote as plain text", () => {
  const text = proofText(SAMPLE);
  expect(text.split(LONG)).toHaveLength(2);
  expect(text.split("two")).toHaveLength(2);
  expect(text).not.toContain(btoa(JSON.stringify({ LONG })));
});

it.each([
  ["CRLF line ends", (text) => text.replaceAll("\n", "\r\n")],
  ["a byte order mark", (text) => `\ufeff${text}`],
  ["trimmed lines", (text) => text.replace(/[^\S\n]+$/gm, "")],
  ["no final newline", (text) => text.trimEnd()],
  ["blank lines at the end", (text) => `${text}\n\n`],
])("is the same proof with %s", (_, resave) => {
  fc.assert(
    fc.property(proofs, (proof) => {
      expect(read(resave(proofText(proof)))).toEqual(proof);
    }),
    { ...SEEDED, numRuns: 30 },
  );
});

it("is damaged by any changed byte", () => {
  const original = Buffer.from(proofText(SAMPLE));
  for (let at = 0; at < original.length; at += 1) {
    const other = at === "crucible-proof ".length ? 0x31 : original[at] ^ 1;
    expect(() => parseProof(ID, Buffer.from(original).fill(other, at, at + 1)), `byte ${at}`).toThrow(
      DamagedEvidenceError,
    );
  }
});

it("is damaged by any cut", () => {
  const original = Buffer.from(proofText(SAMPLE));
  for (let length = 0; length < original.length - 1; length += 1) {
    expect(() => parseProof(ID, original.subarray(0, length)), `at ${length}`).toThrow(DamagedEvidenceError);
  }
});

it("is damaged under another run's name", () => {
  expect(() => parseProof("20990101T000000.000Z", Buffer.from(proofText(SAMPLE)))).toThrow("under another name");
});

it("asks for an upgrade when it is in a later format", () => {
  expect(() => read("crucible-proof 4\nwhatever comes then\n")).toThrow(NewerFormatError);
});

it("is read or called damaged, and nothing else, when mangled lines are sealed again", () => {
  const lines = bodyOf(proofText(SAMPLE));
  const piece = fc.oneof(
    awkward,
    fc.constantFrom("null", "[", "{}", ",", '{"$same":"4"}', '{"$sealed":1}', "line 1", "copy "),
  );
  const edit = fc.tuple(fc.nat(lines.length - 2), fc.nat(60), fc.nat(80), fc.oneof(piece, fc.constantFrom(...lines)));
  const outcomes = new Set();
  const property = fc.property(fc.array(edit, { minLength: 1, maxLength: 3 }), (edits) => {
    const mangled = [...lines];
    for (const [index, from, length, text] of edits) {
      mangled[index + 1] = mangled[index + 1].slice(0, from) + text + mangled[index + 1].slice(from + length);
    }
    try {
      outcomes.add(read(sealed(mangled)).runId);
    } catch (error) {
      expect(error).toBeInstanceOf(DamagedEvidenceError);
      outcomes.add("damaged");
    }
  });
  fc.assert(property, { ...SEEDED, numRuns: 1500 });
  expect(outcomes).toEqual(new Set([ID, "damaged"]));
});

it.each([
  [
    "repeats more than 64 MB",
    Array.from({ length: 40 }, (_, n) => `line ${JSON.stringify([1, 2].map(() => ({ $same: String(n + 3) })))}`),
  ],
  ["nests too deeply", [`line ${"[".repeat(5000)}${"]".repeat(5000)}`]],
  ["points at nothing", ['line {"$same":"4"}']],
  ["copies a line that holds no file", ['copy "a",3']],
  ["no record that can stand there", [`run "${ID}",null`]],
])("refuses a sealed proof that %s", (problem, lines) => {
  expect(() => read(sealed(["crucible-proof 2", `run "${ID}",null`, `line ["${LONG}"]`, ...lines]))).toThrow(problem);
});
