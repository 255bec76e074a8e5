import { readFileSync } from "node:fs";
import { describe, expect, it } from "vitest";
import { judgeToolEffects } from "../../src/guard/effects.ts";
import { claudeEffects } from "../../src/hosts/claude-code/tools.ts";
import { codexEffects } from "../../src/hosts/codex/tools.ts";
import { geminiEffects } from "../../src/hosts/gemini/tools.ts";

// Model-labelled calls to Claude Code's tools. They are data and are never run.
const lines = readFileSync(new URL("../guard/iron-rule.jsonl", import.meta.url), "utf8")
  .trim()
  .split("\n");

const marked = (mark: string, text: string) => text.split("\n").map((line) => mark + line);

function throughCodex(tool, input) {
  if (tool === "Bash") return codexEffects("Bash", input);
  const section =
    tool === "Write"
      ? [`*** Add File: ${input.file_path}`, ...marked("+", input.content)]
      : [
          `*** Update File: ${input.file_path ?? input.notebook_path}`,
          "@@",
          ...marked("-", input.old_string ?? ""),
          ...marked("+", input.new_string ?? input.new_source),
        ];
  return codexEffects("apply_patch", { command: ["*** Begin Patch", ...section, "*** End Patch", ""].join("\n") });
}

function throughGemini(tool, input) {
  if (tool === "Bash") return geminiEffects("run_shell_command", input);
  if (tool !== "NotebookEdit") return geminiEffects(tool === "Write" ? "write_file" : "replace", input);
  return geminiEffects("replace", { file_path: input.notebook_path, old_string: "", new_string: input.new_source });
}

describe.each([
  ["Codex", throughCodex],
  ["Gemini", throughGemini],
])("through the tools of %s", (_host, translate) => {
  it.each(["/srv/app", "/home/pat/tests/evidence/my app (v2)", "C:\\Users\\pat\\tests\\app"])(
    "every labelled call in %s gets its label, by the same rule as in Claude Code",
    (root) => {
      const scope = { root, cwd: root, evidenceDir: "evidence", tests: "forbid" as const };
      expect(lines.length).toBeGreaterThan(150);
      for (const line of lines) {
        const call = JSON.parse(line.replaceAll("{project}", JSON.stringify(root).slice(1, -1)));
        const decided = judgeToolEffects(translate(call.tool_name, call.tool_input), scope);
        expect(decided.decision, call.id).toBe(call.expect === "block" ? "deny" : "allow");
        expect(decided, call.id).toEqual(judgeToolEffects(claudeEffects(call.tool_name, call.tool_input, root), scope));
      }
    },
  );
});
