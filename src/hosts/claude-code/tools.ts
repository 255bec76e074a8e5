import { textOf, type ToolEffect } from "../../guard/effects.ts";
import { mcpEffects } from "../../guard/mcp-tools.ts";
import { asBash } from "../../guard/shell/powershell.ts";
import { resolvePath } from "../../guard/paths.ts";
import { names } from "../../guard/words.ts";
import { isSeat } from "./names.ts";

const HARMLESS = names(`LSP WebFetch WebSearch ToolSearch ListAgents ReportFindings CronDelete CronList SendMessage
  TaskStop TaskOutput TaskCreate TaskUpdate TaskGet TaskList TodoWrite AskUserQuestion EnterPlanMode ExitPlanMode
  StructuredOutput SubagentHandback ListMcpResourcesTool ReadMcpResourceTool`);

/** What a call to one of Claude Code's tools does. `cwd` is the session's working folder. */
export function claudeEffects(tool: string, input: Record<string, unknown>, cwd: string): ToolEffect[] {
  const path = textOf(input.file_path ?? input.notebook_path ?? input.path);
  switch (tool) {
    case "Write":
    case "Edit":
    case "NotebookEdit": {
      const after = textOf(input.content ?? input.new_string);
      const text = { before: textOf(input.old_string), after, isWhole: tool !== "Edit" };
      return [{ type: "write", kind: "write", path, text }];
    }
    case "Bash":
    case "Monitor":
      return [{ type: "shell", line: textOf(input.command) }];
    // The translation to bash is rough, so no line of PowerShell counts as read-only.
    case "PowerShell":
      return [{ type: "shell", line: asBash(textOf(input.command)) }, { type: "unknown" }];
    case "Read":
    case "Grep":
      return [{ type: "read", path }];
    case "Glob":
      return [{ type: "read", path: resolvePath(resolvePath(cwd, path), textOf(input.pattern)) }];
    case "CronCreate":
    case "ScheduleWakeup":
      return [{ type: "prompt", text: textOf(input.prompt) }];
    // The mod starts a role through this tool, and that must not pass for a turn that writes.
    case "Agent":
      return isSeat(input.subagent_type) ? [] : [{ type: "unknown" }];
    case "Skill":
      return [{ type: "skill", name: textOf(input.skill).trim().replace(/^\//, "") }];
    default:
      if (tool.startsWith("mcp__")) return mcpEffects(tool, input);
      return HARMLESS.has(tool) ? [] : [{ type: "unknown" }];
  }
}
