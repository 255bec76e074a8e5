import {
  isHostSettings,
  needsConsent,
  OFF_SWITCH,
  SETTINGS,
  speaksForUser,
  switchesHooksOff,
  USERS_COMMAND,
} from "./control-rules.ts";
import { judgePath, judgeText } from "./path-rules.ts";
import { resolvePath } from "./paths.ts";
import { asBash } from "./powershell.ts";
import { isReadOnlyLine } from "./read-only-lines.ts";
import type { Denial, Scope } from "./scope.ts";
import { judgeReading } from "./shell-rules.ts";
import type { Effect } from "./shell-writes.ts";
import { readShell } from "./shell.ts";
import { names } from "./words.ts";

export type ToolCall = { tool: string; input: Record<string, unknown> };
export type Decision = { decision: "allow" } | { decision: "deny" | "ask"; rule: string; reason: string };

const FILE_TOOLS = names("Write Edit NotebookEdit");
/** What these are given comes back to the session as a prompt. */
const PROMPTING_TOOLS = names("CronCreate ScheduleWakeup");
const READ_ONLY_TOOLS =
  names(`Read Grep Glob LSP WebFetch WebSearch ToolSearch Skill ListAgents ReportFindings ScheduleWakeup
  CronCreate CronDelete CronList SendMessage TaskStop TaskOutput TaskCreate TaskUpdate TaskGet TaskList TodoWrite
  AskUserQuestion EnterPlanMode ExitPlanMode StructuredOutput SubagentHandback ListMcpResourcesTool ReadMcpResourceTool`);

const WRITING_VERBS =
  names(`write edit create update append insert replace patch put save move rename copy delete remove
  mkdir touch apply modify overwrite download screenshot`);
const READING_VERBS = names("read get list search find query view show describe fetch grep stat");
const PATH_KEY = /^(?:.*(?:path|file|filename|dir|directory|folder)|source|src|from|destination|dest|target|to)s?$/i;
const SOURCE_KEY = /^(?:source|src|from|old)/i;

export const textOf = (value: unknown): string => (typeof value === "string" ? value : "");

/** Decides one tool call before it runs. `ask` hands it to the host's permission prompt. */
export function judgeToolCall(call: ToolCall, scope: Scope): Decision {
  const line = shellLineOf(call);
  if (line === undefined) return decide("deny", judgeOtherTool(call, scope));
  const reading = readShell(line, scope);
  const denial = judgeReading(line, reading, scope);
  return denial ? decide("deny", denial) : decide("ask", reading.commands.map(needsConsent).find(Boolean));
}

function decide(decision: "deny" | "ask", objection: Denial | undefined): Decision {
  return objection ? { decision, ...objection } : { decision: "allow" };
}

/** Could this call change the tree? Only what is known to be read-only cannot. */
export function canWrite(call: ToolCall): boolean {
  const line = shellLineOf(call);
  if (line !== undefined) return call.tool === "PowerShell" || !isReadOnlyLine(line);
  if (!call.tool.startsWith("mcp__")) return !READ_ONLY_TOOLS.has(call.tool);
  const verbs = verbsOf(call.tool);
  return verbs.some((verb) => WRITING_VERBS.has(verb)) || !verbs.some((verb) => READING_VERBS.has(verb));
}

function shellLineOf({ tool, input }: ToolCall): string | undefined {
  if (tool === "Bash" || tool === "Monitor") return textOf(input.command);
  return tool === "PowerShell" ? asBash(textOf(input.command)) : undefined;
}

function judgeOtherTool(call: ToolCall, scope: Scope): Denial | undefined {
  if (FILE_TOOLS.has(call.tool)) return judgeFileTool(call, scope);
  if (call.tool.startsWith("mcp__"))
    return mcpEffects(call)
      .map((effect) => judgePath(effect, scope))
      .find(Boolean);
  if (PROMPTING_TOOLS.has(call.tool) && speaksForUser(textOf(call.input.prompt))) return USERS_COMMAND;
  const skill = call.tool === "Skill" ? textOf(call.input.skill).trim().replace(/^\//, "") : undefined;
  if (skill === "crucible:disable") return OFF_SWITCH;
  return skill === "crucible:config" ? SETTINGS : undefined;
}

function judgeFileTool({ tool, input }: ToolCall, scope: Scope): Denial | undefined {
  const path = textOf(input.file_path ?? input.notebook_path);
  const denial = judgePath({ path, kind: "write" }, scope);
  if (denial) return denial;
  const target = resolvePath(scope.cwd, path);
  const before = textOf(input.old_string);
  const after = textOf(input.content ?? input.new_string);
  if (isHostSettings(target) && switchesHooksOff(after) && !switchesHooksOff(before)) return OFF_SWITCH;
  return judgeText({ path, before, after, isWhole: tool !== "Edit" }, scope);
}

/** The words of an MCP tool's own name: `write` and `file` for `mcp__fs__writeFile`. */
function verbsOf(tool: string): string[] {
  const name = tool.slice(tool.lastIndexOf("__") + 2);
  return name.split(/[-_]|(?<=[a-z])(?=[A-Z])/).map((word) => word.toLowerCase());
}

function mcpEffects({ tool, input }: ToolCall): Effect[] {
  const verbs = verbsOf(tool);
  const does = (...wanted: string[]): boolean => wanted.some((verb) => verbs.includes(verb));
  if (!does(...WRITING_VERBS) || (READING_VERBS.has(verbs[0] ?? "") && !does("replace"))) return [];
  const records = [input, ...Object.values(input).flat()].filter(
    (value) => typeof value === "object" && value !== null,
  );
  return records.flatMap(Object.entries).flatMap(([key, value]: [string, unknown]) => {
    const isSource = SOURCE_KEY.test(key);
    if (!PATH_KEY.test(key) || (isSource && !does("move", "rename"))) return [];
    const written = does("directory", "folder", "mkdir") ? "fill" : "write";
    const kind = isSource ? "remove" : does("delete", "remove") ? "alter" : written;
    return [value].flat().flatMap((path): Effect[] => (typeof path === "string" ? [{ path, kind }] : []));
  });
}
