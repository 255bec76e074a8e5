import fc from "fast-check";
import { expect, it } from "vitest";
import { captureLines } from "../../../src/views/report/capture-lines.ts";
import { excerptText, fairShares } from "../../../src/views/report/excerpt.ts";

const capture = (expected, lines) =>
  `outcome: FAIL\nexpected: ${JSON.stringify(expected)}\nstdout:\n${lines.map((line) => `| ${line}\n`).join("")}`;

it("cuts only the largest files, and none while the budget lasts", () => {
  const property = fc.property(fc.array(fc.nat(1000)), fc.nat(5000), (needs, budget) => {
    const shares = fairShares(needs, budget);
    const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);
    expect(sum(shares)).toBeCloseTo(Math.min(budget, sum(needs)));
    const cut = shares.filter((share, index) => share < needs[index]);
    expect(cut.every((share) => share === Math.max(...shares))).toBe(true);
  });
  fc.assert(property, { seed: 14, numRuns: 200 });
});

it("keeps a failure and the end of a long capture, wherever the failure is", () => {
  const passing = Array.from({ length: 600 }, (_, index) => `ok ${index} - handles an error`);
  const property = fc.property(fc.nat(599), (place) => {
    const text = excerptText(captureLines(capture({}, passing.toSpliced(place, 0, "not ok - sums"))), 1000);
    expect(text).toMatch(/not ok - sums[^]*ok 599/);
  });
  fc.assert(property, { seed: 14, numRuns: 30 });
});

it("keeps the value that was looked for in one long line", () => {
  const padding = "x".repeat(20_000);
  const text = excerptText(
    captureLines(capture({ stdout: { contains: "sum (1)" } }, [`${padding}sum (1)${padding}`])),
    1000,
  );
  expect(text).toMatch(/characters …\] x+sum \(1\)x+ \[…/);
});

it("shows a capture whose pattern would never finish", () => {
  expect(excerptText(captureLines(capture({ stdout: "(a+)+$" }, [`${"a".repeat(60)}b`])), 1000)).toContain("aab");
});
