import fc from "fast-check";
import { expect, it } from "vitest";
import { soughtIn } from "../../../src/checks/kinds/matchers.ts";
import { captureLines, excerptText } from "../../../src/views/report/excerpt.ts";

const capture = (lines) => `outcome: FAIL\nstdout:\n${lines.map((line) => `| ${line}\n`).join("")}`;

it("keeps a failure and the end of a long capture, wherever the failure is", () => {
  const passing = Array.from({ length: 600 }, (_, index) => `ok ${index} - handles an error`);
  const property = fc.property(fc.nat(599), (place) => {
    const text = excerptText(captureLines(capture(passing.toSpliced(place, 0, "not ok - sums"))), 1000);
    expect(text).toMatch(/not ok - sums[^]*ok 599/);
  });
  fc.assert(property, { seed: 14, numRuns: 30 });
});

it.each([
  [{ stdout: { contains: "sum (1)" } }, "the sum (1) is", "sum (1)"],
  [{ json: { total: 3 } }, '{"rows":[],"total": 12,"more":1}', '"total": 12'],
])("marks what %j looked for", (expected, output, marked) => {
  const { text, match } = captureLines(capture(["first", output]), [], soughtIn(expected)).at(-1);
  expect(text.slice(match.from, match.to)).toBe(marked);
});

it("shows a capture whose pattern would never finish", () => {
  expect(excerptText(captureLines(capture([`${"a".repeat(60)}b`]), [], [/(a+)+$/]), 1000)).toContain("aab");
});

it("hides a field with all its lines, and takes no output for a field", () => {
  const lines = captureLines("command:\n| echo\n... 9 characters cut\n| done\nstdout:\n| command: x\n", ["command"]);
  expect(lines.map(({ text }) => text)).toEqual(["stdout:", "command: x"]);
});
