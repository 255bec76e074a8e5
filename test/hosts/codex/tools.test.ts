import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { judgeToolEffects, mayWrite } from "../../../src/guard/effects.ts";
import { patchWrites } from "../../../src/hosts/codex/apply-patch.ts";
import { codexEffects } from "../../../src/hosts/codex/tools.ts";

const scope = { root: "/app", cwd: "/app", evidenceDir: "evidence", tests: "forbid" as const };

function outcome(body: string) {
  const command = `*** Begin Patch\n${body}\n*** End Patch\n`;
  const result = judgeToolEffects(codexEffects("apply_patch", { command }), scope);
  return result.decision === "deny" ? result.rule : result.decision;
}

describe("apply_patch", () => {
  it.each([
    ["evidence", "the last of several files", "*** Add File: a.js\n+1\n*** Delete File: evidence/proofs/a.proof"],
    ["test-file", "the place that a file moves to", "*** Update File: a.js\n*** Move to: a.test.js\n@@\n-1\n+2"],
    ["state", "the place that a file leaves", "*** Update File: .crucible/active\n*** Move to: a\n@@\n-1\n+2"],
    ["state", "an indented header", "*** Add File: a\n+1\n  *** Delete File: .crucible/active"],
    ["state", "CRLF line ends", "*** Add File: a\r\n+1\r\n*** Delete File: .crucible/active\r"],
    ["test-code", "a later chunk", "*** Update File: a.js\n@@\n-1\n+2\n@@ function b\n 3\n+jest.mock('./db');"],
    ["allow", "test code that is only context", "*** Update File: a.js\n@@\n jest.mock('./db');\n-1\n+2"],
    ["allow", "a header quoted as context", "*** Update File: a.md\n@@\n *** Add File: evidence/a\n+2"],
    ["allow", "a header quoted as content", "*** Add File: a.md\n+*** Add File: evidence/a"],
    ["allow", "deleting a test, which the diff scan judges", "*** Delete File: a.test.js"],
  ])("gives %s for %s", (expected, _what, body) => expect(outcome(body)).toBe(expected));

  it("reads back the content of any added files", () => {
    const file = fc.record({ path: fc.stringMatching(/^[\w./-]+$/), lines: fc.array(fc.string(), { minLength: 1 }) });
    const property = fc.property(fc.array(file), (files) => {
      const body = files.flatMap(({ path, lines }) => [`*** Add File: ${path}`, ...lines.map((line) => `+${line}`)]);
      const writes = patchWrites(["*** Begin Patch", ...body, "*** End Patch"].join("\n"));
      expect(writes.map(({ path, text }) => ({ path, lines: text?.after.split("\n") }))).toEqual(files);
    });
    fc.assert(property, { seed: 7, numRuns: 100 });
  });
});

it.each([
  [false, "Bash", { command: "git status" }],
  [false, "update_plan", {}],
  [false, "mcp__fs__read_file", { path: "a" }],
  [true, "apply_patch", { command: "not a patch" }],
  [true, "spawn_agent", {}],
])("counts as writing: %s for %s %j", (expected, tool, input) => {
  expect(mayWrite(codexEffects(tool, input))).toBe(expected);
});
