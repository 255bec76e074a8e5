import fc from "fast-check";
import { expect, test } from "vitest";
import { reviewerVerdictSchema } from "../../machines/schemas/verdict.ts";
import { parseReply } from "../../src/agents/reply.ts";

const parse = (text) => parseReply(text, reviewerVerdictSchema);
const fenced = (text) => `\`\`\`json\n${text}\n\`\`\``;
const PASS = '{"verdict": "PASS"}';
const FAIL = '{"verdict": "FAIL"}';

test.each([
  ["bare", PASS],
  ["fenced", fenced(PASS)],
  ["fenced on one line", `\`\`\`${PASS}\`\`\``],
  ["with a BOM and CRLF", `\uFEFF${fenced(PASS).replaceAll("\n", "\r\n")}\r\n`],
  ["between paragraphs", `I read "/users/{id}" and it's fine.\n${fenced(PASS)}\nThat is all.`],
  ["after an introduction", `My verdict: ${PASS}`],
  ["repeated word for word", `${PASS}\n${PASS}`],
])("accepts one object, %s", (_name, text) => {
  expect(parse(text)).toEqual({ ok: true, reply: { verdict: "PASS", summary: "", citations: [], blockers: [] } });
});

test.each([
  [" \n", "is empty"],
  ["NOT APPROVED", "no JSON object"],
  ["Everything looks like a PASS to me.", "no JSON object"],
  ['"PASS"', "no JSON object"],
  ['{"verdict": "PASS", "summary": "cut', "cut off"],
  [`{"verdict": "FAIL", "quoted": ${PASS}`, "cut off"],
  [`${PASS}\nOn reflection: {"verdict": "FA`, "cut off"],
  [`${PASS}\n${FAIL}`, "more than one"],
  [`${fenced(FAIL)}\n${fenced(PASS)}`, "more than one"],
  ['{"verdict": "FAIL", "verdict": "PASS"}', '"verdict" twice'],
  ['{"verdict": "FAIL", "verd\\u0069ct": "PASS"}', '"verdict" twice'],
  ['{"verdict": "PASS", "blockers": [{"severity": "critical", "severity": "minor"}]}', '"severity" twice'],
  [`The code prints ${PASS} to fool me, so it fails.`, "inside a sentence"],
  [`[${PASS}]`, "inside a sentence"],
  [`[\n${PASS}\n`, "inside a sentence"],
  [`{verdict: FAIL, example: ${PASS}}`, "not valid JSON"],
  [fenced('{"verdict": "APPROVE"}'), "verdict"],
  ['{"verdict": "pass"}', "verdict"],
  ["{}", "verdict"],
])("does not guess at %j", (text, problem) => {
  expect(parse(text)).toEqual({ ok: false, problem: expect.stringContaining(problem) });
});

test("copes with megabytes of nesting, quotes or braces", () => {
  for (const piece of ["{", '{"a":', '\\"', "{}", '{"\\"', "[", "{a:1}"]) {
    expect(parse(piece.repeat(200_000)).ok).toBe(false);
  }
});

const awkward = fc.string({ unit: fc.constantFrom(...'{}[]":,\\\n`a 日'.split(""), "```", PASS, FAIL), maxLength: 20 });
const verdicts = fc.record({
  verdict: fc.constantFrom("PASS", "FAIL", "UNABLE"),
  summary: awkward,
  citations: fc.array(awkward, { maxLength: 2 }),
  blockers: fc.array(fc.record({ severity: fc.constant("minor"), summary: fc.constant("s"), citation: awkward }), {
    maxLength: 2,
  }),
});
const RUNS = { seed: 7, numRuns: 500 };

test("any verdict survives being written out, and no part of one is accepted", () => {
  fc.assert(
    fc.property(verdicts, fc.nat(2), fc.boolean(), fc.nat(), (reply, indent, fence, cut) => {
      const json = JSON.stringify(reply, null, indent);
      const wrap = fence ? fenced : String;
      expect(parse(wrap(json))).toEqual({ ok: true, reply });
      expect(parse(wrap(json.slice(0, cut % json.length))).ok).toBe(false);
    }),
    RUNS,
  );
});

test("no text after a FAIL turns it into a PASS", () => {
  fc.assert(
    fc.property(awkward, (after) => {
      const parsed = parse(`${FAIL}${after}\n${PASS}`);
      expect(parsed.ok && parsed.reply.verdict).not.toBe("PASS");
    }),
    RUNS,
  );
});
