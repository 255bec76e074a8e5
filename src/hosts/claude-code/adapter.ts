// Claude Code's hook payloads and replies.
import { textOf } from "../../guard/effects.ts";
import type { HostSession } from "../../session/host-session.ts";
import type { Adapter, Hook, Payload, HookReply, ToolUse } from "../protocol.ts";
import { claudeEffects } from "./tools.ts";
import { CONSENT_HEADER, HOOKED_COMMAND, turnEndOf } from "./names.ts";

const MACHINE_MADE = /^\s*<(?:task-notification|teammate-message|agent-message|channel|system-reminder)\b/;

export const claudeCode: Adapter = {
  read(payload) {
    const cwd = textOf(payload.cwd) || process.cwd();
    const event = eventOf(payload, cwd);
    return (
      event && { event, hostSession: hostSessionOf(payload), cwd, startedIn: process.env.CLAUDE_PROJECT_DIR ?? cwd }
    );
  },

  write(reply, payload) {
    if (reply.type === "hold" && reply.isFault) return { stderr: reply.toAgent };
    if (reply.type === "finish") return { stdout: { continue: false, stopReason: reply.toUser } };
    const specific = specificOutput(reply);
    const systemMessage = "toUser" in reply ? reply.toUser : undefined;
    const hookSpecificOutput = specific && { hookEventName: nameOf(payload), ...specific };
    return { stdout: systemMessage || specific ? { systemMessage, hookSpecificOutput } : undefined };
  },
};

/** At Stop, added context holds the turn as a block does, and is not shown as an error. */
function specificOutput(reply: Exclude<HookReply, { type: "finish" }>): object | undefined {
  if (reply.type === "allow") return { permissionDecision: "allow" };
  if ("reason" in reply) return { permissionDecision: reply.type, permissionDecisionReason: reply.reason };
  return reply.toAgent ? { additionalContext: reply.toAgent } : undefined;
}

/** A payload that leaves its event's name out is known by the kind of hook, or by its other fields. */
function nameOf(payload: Payload): string | undefined {
  const kind = process.argv[2];
  if (typeof payload.hook_event_name === "string") return payload.hook_event_name;
  if (kind === "start") return "SessionStart";
  if (kind === "command") return "UserPromptExpansion";
  if ("tool_response" in payload) return "PostToolUse";
  if ("tool_name" in payload) return "error" in payload ? "PostToolUseFailure" : "PreToolUse";
  if ("prompt" in payload) return "UserPromptSubmit";
  return "stop_hook_active" in payload && !("agent_id" in payload) ? "Stop" : undefined;
}

function eventOf(payload: Payload, cwd: string): Hook["event"] | undefined {
  const ms = typeof payload.duration_ms === "number" ? payload.duration_ms : undefined;
  switch (nameOf(payload)) {
    case "PreToolUse":
      return { type: "tool.before", use: useOf(payload, cwd) };
    case "PostToolUse":
      if (process.argv[2] === "event") return answerIn(payload);
      return { type: "tool.after", use: useOf(payload, cwd), outcome: { outcome: "succeeded", ms } };
    case "PostToolUseFailure":
      return {
        type: "tool.after",
        use: useOf(payload, cwd),
        outcome: { outcome: "failed", ms, error: textOf(payload.error) },
      };
    case "SessionStart":
      return { type: "session.started" };
    case "SessionEnd":
      return { type: "session.ended" };
    case "UserPromptSubmit":
      return promptIn(payload);
    case "UserPromptExpansion": {
      const name = textOf(payload.command_name);
      if (!HOOKED_COMMAND.test(name)) return undefined;
      return { type: "command.typed", command: name.replace("crucible:", ""), text: textOf(payload.command_args) };
    }
    case "Stop":
      return turnEndOf(payload);
    default:
      return undefined;
  }
}

function useOf(payload: Payload, cwd: string): ToolUse {
  const tool = textOf(payload.tool_name);
  const input = { ...(payload.tool_input as object) };
  const agentId = textOf(payload.agent_id) || undefined;
  return { tool, input, effects: claudeEffects(tool, input, cwd), id: textOf(payload.tool_use_id), agentId };
}

function promptIn({ prompt, prompt_id, source = "user" }: Payload): Hook["event"] | undefined {
  const text = textOf(prompt);
  const isCommand = HOOKED_COMMAND.test(/^\/(\S+)/.exec(text)?.[1] ?? "");
  const isUsers = (source === "user" || source === "sdk") && !MACHINE_MADE.test(text);
  return isUsers && !isCommand ? { type: "prompt.typed", text, turn: textOf(prompt_id) || undefined } : undefined;
}

/** What the user said through a tool's dialog: the plan that they approved, or their answers. */
function answerIn({ tool_name, tool_input, tool_response, agent_id }: Payload): Hook["event"] | undefined {
  const { plan, questions, answers, response }: Payload = { ...(tool_input as object), ...(tool_response as object) };
  if (agent_id) return undefined;
  if (tool_name === "ExitPlanMode") return textOf(plan) ? { type: "plan.approved", plan: textOf(plan) } : undefined;
  const isOurs = Array.isArray(questions) && questions.some((question) => question?.header === CONSENT_HEADER);
  const given = Object.entries({ ...(answers as object) });
  if (isOurs || given.length === 0) return undefined;
  return {
    type: "question.answered",
    question: given.map(([question]) => question).join("\n"),
    answer: [...given.map(([, answer]) => answer), response].map(textOf).filter(Boolean).join("\n"),
  };
}

/** `claude -p` calls itself sdk-cli, though no SDK drives it. */
function hostSessionOf(payload: Payload): HostSession {
  const { env } = process;
  const entrypoint = textOf(payload.entrypoint) || (env.CLAUDE_SESSION_ENTRYPOINT ?? env.CLAUDE_CODE_ENTRYPOINT);
  const isSdk = Boolean(env.CLAUDE_AGENT_SDK_VERSION) || /^sdk(?!-cli)/.test(entrypoint ?? "");
  const attended = env.CLAUDE_CODE_SESSION_ATTENDED;
  return {
    id: textOf(payload.session_id) || env.CLAUDE_CODE_SESSION_ID || "unnamed",
    host: "claude",
    pid: Number(env.CLAUDE_PID) || process.ppid,
    model: textOf(payload.model) || undefined,
    isInteractive: attended === undefined ? !entrypoint?.startsWith("sdk") : attended === "1",
    origin: isSdk ? "sdk" : "cli",
    entrypoint,
    isSuccessor: ["clear", "compact", "fork"].includes(textOf(payload.source)),
  };
}
