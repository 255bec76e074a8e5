import { expect, it } from "vitest";
import { judgeToolEffects, mayWrite } from "../../../src/guard/effects.ts";
import { geminiEffects } from "../../../src/hosts/gemini/tools.ts";

const scope = { root: "/app", cwd: "/app", evidenceDir: "evidence", tests: "forbid" as const };

it.each([
  ["evidence", "write_file", { file_path: "evidence/a", content: "" }],
  ["evidence", "run_shell_command", { command: "touch a", dir_path: "evidence" }],
  ["allow", "run_shell_command", { command: "touch evidence/a", dir_path: "docs" }],
  ["state", "mcp_fs_write_file", { path: ".crucible/config.json" }],
  ["allow", "read_file", { file_path: "evidence/a" }],
])("gives %s for %s %j", (expected, tool, input) => {
  const result = judgeToolEffects(geminiEffects(tool, input), scope);
  expect(result.decision === "deny" ? result.rule : result.decision).toBe(expected);
});

it("reads an MCP tool's verbs from its own name, not its server's", () => {
  expect(mayWrite(geminiEffects("mcp_search_run_job", {}, "run_job"))).toBe(true);
});
