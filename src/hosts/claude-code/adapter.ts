// Claude Code's hook payloads and replies.
import { textOf } from "../../guard/effects.ts";
import { fieldsOf, hookOf, type KnownSession, outputOf, type Readers, useOf } from "../hook-format.ts";
import type { Adapter, Hook, Payload } from "../protocol.ts";
import { claudeEffects } from "./tools.ts";
import { CONSENT_HEADER, HOOKED_COMMAND, turnEndOf } from "./names.ts";

const MACHINE_MADE = /^\s*<(?:task-notification|teammate-message|agent-message|channel|system-reminder)\b/;

const READERS: Readers = {
  PreToolUse: (payload) => ({ type: "tool.before", use: useOf(payload, claudeEffects) }),
  PostToolUse: (payload) => (process.argv[2] === "event" ? answerIn(payload) : toolEndIn(payload)),
  PostToolUseFailure: (payload) => toolEndIn(payload, textOf(payload.error)),
  UserPromptSubmit: promptIn,
  UserPromptExpansion: commandIn,
  Stop: turnEndOf,
};

export const claudeCode: Adapter = {
  read(payload) {
    const named = { ...payload, hook_event_name: nameOf(payload) };
    return hookOf(named, READERS, sessionOf(payload), process.env.CLAUDE_PROJECT_DIR);
  },
  write: (reply, payload) =>
    reply.type === "hold" && reply.isFault ? { stderr: reply.toAgent } : { stdout: outputOf(reply, nameOf(payload)) },
};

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

function toolEndIn(payload: Payload, error?: string): Hook["event"] {
  const ms = typeof payload.duration_ms === "number" ? payload.duration_ms : undefined;
  return { type: "tool.after", use: useOf(payload, claudeEffects), outcome: { ms, error } };
}

function commandIn({ command_name, command_args }: Payload): Hook["event"] | undefined {
  const name = textOf(command_name);
  if (!HOOKED_COMMAND.test(name)) return undefined;
  return { type: "command.typed", command: name.replace("crucible:", ""), text: textOf(command_args) };
}

function promptIn({ prompt, prompt_id, source = "user" }: Payload): Hook["event"] | undefined {
  const text = textOf(prompt);
  const isCommand = HOOKED_COMMAND.test(/^\/(\S+)/.exec(text)?.[1] ?? "");
  const isUsers = (source === "user" || source === "sdk") && !MACHINE_MADE.test(text);
  return isUsers && !isCommand ? { type: "prompt.typed", text, turn: textOf(prompt_id) || undefined } : undefined;
}

function answerIn({ tool_name, tool_input, tool_response, agent_id }: Payload): Hook["event"] | undefined {
  const { plan, questions, answers, response } = { ...fieldsOf(tool_input), ...fieldsOf(tool_response) };
  if (agent_id) return undefined;
  if (tool_name === "ExitPlanMode")
    return textOf(plan) ? { type: "user.answered", message: { text: textOf(plan), isPlan: true } } : undefined;
  const isOurs = Array.isArray(questions) && questions.some((question) => question?.header === CONSENT_HEADER);
  const given = Object.entries(fieldsOf(answers));
  if (isOurs || given.length === 0) return undefined;
  const question = given.map(([asked]) => asked).join("\n");
  const text = [...given.map(([, answer]) => answer), response].map(textOf).filter(Boolean).join("\n");
  return { type: "user.answered", message: { question, text } };
}

/** `claude -p` calls itself sdk-cli, though no SDK drives it. */
function sessionOf(payload: Payload): KnownSession {
  const { env } = process;
  const entrypoint = textOf(payload.entrypoint) || (env.CLAUDE_SESSION_ENTRYPOINT ?? env.CLAUDE_CODE_ENTRYPOINT);
  const isSdk = Boolean(env.CLAUDE_AGENT_SDK_VERSION) || /^sdk(?!-cli)/.test(entrypoint ?? "");
  const attended = env.CLAUDE_CODE_SESSION_ATTENDED;
  return {
    id: textOf(payload.session_id) || env.CLAUDE_CODE_SESSION_ID || "unnamed",
    host: "claude",
    pid: Number(env.CLAUDE_PID) || process.ppid,
    isInteractive: attended === undefined ? !entrypoint?.startsWith("sdk") : attended === "1",
    origin: isSdk ? "sdk" : "cli",
    entrypoint,
  };
}
