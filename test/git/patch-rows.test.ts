import { createTwoFilesPatch } from "diff";
import fc from "fast-check";
import { expect, test } from "vitest";
import { filePatches } from "../../src/git/patch-rows.ts";

const source = fc.array(fc.constantFrom("a", "b", "", "-- c", "++ d", "@@ e", "diff --git f\r"), { maxLength: 30 });

test("every row names its line in the patch and in the file", () => {
  const property = fc.property(source, source, (before, after) => {
    const hunks = createTwoFilesPatch("a/my file", "b/my file", before.join("\n"), after.join("\n")).replace(
      /^=+\n/,
      "",
    );
    const patch = `diff --git a/my file b/my file\n${hunks}`.repeat(2);
    const files = filePatches(patch);
    expect(files.map(({ path }) => path)).toEqual(["my file", "my file"]);
    for (const { at, kind, line, text } of files.flatMap(({ rows }) => rows)) {
      expect(patch.split("\n")[at - 1]).toBe(text);
      if (line) expect((kind === "removed" ? before : after)[line - 1]).toBe(text.slice(1));
    }
  });
  fc.assert(property, { seed: 14, numRuns: 100 });
});

test("a hunk that no longer adds up is kept as notes", () => {
  const [file] = filePatches("diff --git a/key b/key\n--- a/key\n+++ b/key\n@@ -0,0 +1,3 @@\n+[REDACTED]\n");
  expect([file.path, file.rows.at(-1)]).toEqual(["key", { at: 5, kind: "note", text: "+[REDACTED]" }]);
});
