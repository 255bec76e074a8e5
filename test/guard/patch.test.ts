import { createPatch } from "diff";
import fc from "fast-check";
import { expect, it } from "vitest";
import { readPatch } from "../../src/guard/patch.ts";

it("rebuilds both sides of any file from its patch and its new text", () => {
  const lines = fc.array(fc.constantFrom("a", "b", "c", "", "-- x", "++ y", "@@ -1 +1 @@"), {
    minLength: 1,
    maxLength: 30,
  });
  const holds = (before: string[], after: string[]) => {
    const [old, text] = [before, after].map((side) => `${side.join("\n")}\n`);
    const hunk = readPatch(createPatch("f", old, text, "", "", { context: 1 }), text);
    const side = (other: string) => hunk.filter(({ mark }) => mark !== other);
    expect(side("+").map((line) => line.text)).toEqual([...before, ""]);
    expect(side("-").map(({ line, text }) => [line, text])).toEqual(
      [...after, ""].map((row, index) => [index + 1, row]),
    );
  };
  fc.assert(fc.property(lines, lines, holds), { seed: 3, numRuns: 300 });
});
