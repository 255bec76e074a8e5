import { textOf, type ToolEffect } from "../../guard/effects.ts";
import { mcpEffects } from "../../guard/mcp-tools.ts";
import { names } from "../../guard/words.ts";
import { patchWrites } from "./apply-patch.ts";

const HARMLESS = names(`update_plan request_user_input request_user_input_async send_message_to_user_async web_search
  tool_search wait clocksleep list_agent_models list_mcp_resources list_mcp_resource_templates read_mcp_resource`);

/** What a call to one of Codex's tools does. Its hooks call every shell tool Bash. */
export function codexEffects(tool: string, input: Record<string, unknown>): ToolEffect[] {
  switch (tool) {
    case "Bash":
      return [{ type: "shell", line: textOf(input.command) }];
    case "apply_patch":
      return [...patchWrites(textOf(input.command)), { type: "unknown" }];
    case "view_image":
      return [{ type: "read", path: textOf(input.path) }];
    default:
      if (tool.startsWith("mcp__")) return mcpEffects(tool, input);
      return HARMLESS.has(tool) ? [] : [{ type: "unknown" }];
  }
}
