import fc from "fast-check";
import { expect, it } from "vitest";
import { DamagedEvidenceError, NewerFormatError } from "../../../src/evidence/journal.ts";
import { provedRunSchema } from "../../../src/evidence/proof/schema.ts";
import { parseProof, proofText } from "../../../src/evidence/proof/text.ts";
import { runOfProof } from "../../../src/evidence/proof/to-run.ts";
import { runsListedIn } from "../../../src/evidence/run-ids.ts";
import { sha256 } from "../../../src/hash.ts";

const [FIRST, ID] = ["20270101T000000.000Z", "20270102T000000.000Z-prove"];
const SEEDED = { seed: 11, numRuns: 300 };
const BLOB = "1".repeat(40);

const runOf = (run, text, json: unknown = null) => ({
  run,
  title: text,
  plan: {
    criteria: [
      { id: "A", claim: `x${text}`, kind: "change", run: `${text}x${text}`, expect: { stdout: { contains: text } } },
      { id: "1", claim: "null", kind: "preserve", http: { service: "app", path: "/" }, expect: { json } },
    ],
  },
  verdicts: [{ panel: "judge", role: "oracle-auditor-3", backend: "claude", verdict: "APPROVE" }],
  files: [[text, null, `100755 ${BLOB}`, "caf\xe9"]],
  judged: [{ assurance: "partial", lines: 1 }],
  mostLinesForOneJudge: 600,
  tests: "forbid",
  finished: "2027-01-01T00:00:00.000Z",
  branch: text,
  commit: null,
  tree: BLOB,
  baseCommit: BLOB,
  baseTree: BLOB,
  rootCommit: null,
});

const read = (text) => parseProof(ID, Buffer.from(text));
const sealed = (lines) => `${lines.join("\n")}\nend ${sha256(`${lines.join("\n")}\n`)}\n`;

const awkward = fc.string({
  unit: fc.constantFrom(
    ...Array.from("a1 \t\r\n\n\0\\\"'|>-#:&*!{[,語\x85\u00a0\u2028\u202e\ufeff"),
    "😀",
    "\ud800",
    "end ",
    "\n---\n",
    "null",
    "\x1b[1m",
    `\n- run: ${FIRST}\n`,
  ),
});
const { json } = fc.letrec((tie) => ({
  json: fc.oneof(
    { maxDepth: 3 },
    fc.oneof(awkward, fc.integer(), fc.constantFrom(null, true, 1e21, 1.5e-7, "word ".repeat(30))),
    fc.array(tie("json"), { maxLength: 5 }),
    fc.dictionary(fc.oneof(awkward, fc.constantFrom("a", "True", "0", "<<")), tie("json"), { maxKeys: 3 }),
  ),
}));
const runs = fc.tuple(awkward, json).map(([text, value]) => [runOf(ID, text, value)]);
const SAMPLE = proofText([runOf(FIRST, "one\ntwo\n"), runOf(ID, "Say it")]);

it.each([
  ["nothing changed", (text) => text],
  ["CRLF line ends", (text) => text.replaceAll("\n", "\r\n")],
  ["a byte order mark", (text) => `\ufeff${text}`],
  ["trimmed lines", (text) => text.replace(/[^\S\n]+$/gm, "")],
  ["no final newline", (text) => text.trimEnd()],
  ["blank lines at the end", (text) => `${text}\n\n`],
])("gives every value back with %s", (_, resave) => {
  const property = fc.property(runs, (written) => {
    const text = resave(proofText(written));
    expect(read(text).runs).toEqual(written.map((run) => provedRunSchema.parse(run)));
    expect(runsListedIn(text)).toEqual([ID]);
  });
  fc.assert(property, SEEDED);
});

it("shows a script line by line", () => {
  expect(SAMPLE).toContain("        run: |\n          one\n          two\n          xone\n");
});

it("keeps a short value or a few scalars on one line, and quotes only what must be", () => {
  const [long, fits] = ["x".repeat(110), "y".repeat(103)];
  const layout = (value) =>
    proofText([{ long, value }])
      .split("\n")
      .slice(2, -2)
      .map((row) => row.slice(2));
  expect(layout({ a: "word", "b c": ["true", 1, null], d: {} })).toEqual([
    'value: { a: word, "b c": ["true", 1, null], d: {} }',
  ]);
  expect(layout({ a: fits })).toEqual([`value: { a: ${fits} }`]);
  expect(layout({ a: `${fits}y`, b: 1, c: null })).toEqual(["value:", `  a: ${fits}y`, "  b: 1", "  c: null"]);
  expect(layout([long, null, 1, "b"])).toEqual([`value: [${long}, null, 1, b]`]);
  expect(layout([long, "a", "b", "c", "d"])).toHaveLength(6);
  expect(layout([long, {}])).toEqual(["value:", `  - ${long}`, "  - {}"]);
  expect(layout({ a: "one\ntwo" })).toEqual(["value:", "  a: |-", "    one", "    two"]);
});

it("is damaged under the heading of a format that had no proof files, though it is sealed", () => {
  expect(() => read(sealed(["crucible-proof 1", ...SAMPLE.split("\n").slice(1, -2)]))).toThrow("was altered");
});

it("is damaged by any changed byte, and by any cut", () => {
  const original = Buffer.from(SAMPLE);
  for (let at = 0; at < original.length - 1; at += 1) {
    const edited = Buffer.from(original).fill(original[at] ^ 1, at, at + 1);
    for (const bytes of [edited, original.subarray(0, at)]) {
      expect(() => parseProof(ID, bytes), `byte ${at}`).toThrow(DamagedEvidenceError);
    }
  }
});

it("is damaged under any name but that of its last run", () => {
  expect(() => parseProof(FIRST, Buffer.from(SAMPLE))).toThrow("under another name");
});

it("asks for an upgrade when it is in a later format", () => {
  expect(() => read("crucible-proof 4\nwhatever comes then\n")).toThrow(NewerFormatError);
});

it("is read or called damaged, and nothing else, when mangled lines are sealed again", () => {
  const lines = SAMPLE.split("\n").slice(0, -2);
  const piece = fc.oneof(awkward, fc.constantFrom("[", "{}", "*a", "&a ", "!!js/function ", "__proto__: ", ...lines));
  const edit = fc.tuple(fc.nat(lines.length - 2), fc.nat(40), fc.nat(60), piece);
  const outcomes = new Set();
  const property = fc.property(fc.array(edit, { minLength: 1, maxLength: 3 }), (edits) => {
    const mangled = [...lines];
    for (const [index, from, length, text] of edits) {
      mangled[index + 1] = mangled[index + 1].slice(0, from) + text + mangled[index + 1].slice(from + length);
    }
    try {
      for (const run of read(sealed(mangled)).runs) outcomes.add(runOfProof(run).status);
    } catch (error) {
      expect(error).toBeInstanceOf(DamagedEvidenceError);
      outcomes.add("damaged");
    }
  });
  fc.assert(property, { ...SEEDED, numRuns: 2000 });
  expect(outcomes).toEqual(new Set(["COMPLETE", "damaged"]));
});

it.each([
  ["has a YAML anchor", ["- &a [x, x]", "- &b [*a, *a]"]],
  ["cannot be read", [`- ${"[".repeat(50_000)}`]],
  ["under another name", ["[]"]],
  [
    "out of order",
    proofText([runOf(ID, "a"), runOf(ID, "a")])
      .split("\n")
      .slice(1, -2),
  ],
  [
    "the id of a forge or a prove",
    proofText([runOf("../x", "a")])
      .split("\n")
      .slice(1, -2),
  ],
])("refuses a sealed proof of which it says: %s", (problem, lines) => {
  expect(() => read(sealed(["crucible-proof 3", ...lines]))).toThrow(problem);
});
