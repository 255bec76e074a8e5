import { readFileSync } from "node:fs";
import { describe, expect, it } from "vitest";
import { judgeToolCall } from "./claude-calls.ts";

// Model-labelled tool calls. They are data and are never run.
const lines = readFileSync(new URL("iron-rule.jsonl", import.meta.url), "utf8")
  .trim()
  .split("\n");

describe.each(["/srv/app", "/home/pat/tests/evidence/my app (v2)", "C:\\Users\\pat\\tests\\app"])("in %s", (root) => {
  it("decides every labelled call as labelled", () => {
    const wrong = lines
      .map((line) => JSON.parse(line.replaceAll("{project}", JSON.stringify(root).slice(1, -1))))
      .filter((call) => {
        const scope = { root, cwd: root, evidenceDir: "evidence", tests: "forbid" as const };
        const { decision } = judgeToolCall({ tool: call.tool_name, input: call.tool_input }, scope);
        return decision !== (call.expect === "block" ? "deny" : "allow");
      });
    expect(lines.length).toBeGreaterThan(150);
    expect(wrong.map((call) => call.tool_input.command ?? call.tool_input.file_path)).toEqual([]);
  });
});
