import { textOf, type ToolEffect } from "../../guard/effects.ts";
import { mcpEffects } from "../../guard/mcp-tools.ts";
import { names } from "../../guard/words.ts";

const HARMLESS = names(`read_many_files web_fetch google_web_search write_todos ask_user enter_plan_mode exit_plan_mode
  get_internal_docs update_topic list_background_processes read_background_output list_mcp_resources read_mcp_resource
  complete_task`);

/** What a call to one of Gemini's tools does. `mcpName` is an MCP tool's own name, without its server's. */
export function geminiEffects(tool: string, input: Record<string, unknown>, mcpName?: string): ToolEffect[] {
  const path = textOf(input.file_path ?? input.dir_path);
  switch (tool) {
    case "write_file":
      return [{ type: "write", kind: "write", path, text: { after: textOf(input.content), isWhole: true } }];
    case "replace": {
      const text = { before: textOf(input.old_string), after: textOf(input.new_string), isWhole: false };
      return [{ type: "write", kind: "write", path, text }];
    }
    case "run_shell_command":
      return [{ type: "shell", line: textOf(input.command), folder: path }];
    case "read_file":
    case "list_directory":
    case "glob":
    case "grep_search":
      return [{ type: "read", path }];
    case "activate_skill":
      return [{ type: "skill", name: textOf(input.name) }];
    default:
      if (tool.startsWith("mcp_")) return mcpEffects(mcpName || tool.slice("mcp_".length), input);
      return HARMLESS.has(tool) || tool.startsWith("tracker_") ? [] : [{ type: "unknown" }];
  }
}
