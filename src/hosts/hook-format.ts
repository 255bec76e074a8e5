// What the hosts' hooks have in common: Codex and Gemini took their format from Claude Code's.
import type { HostName } from "../../machines/schemas/hosts.ts";
import { textOf, type ToolEffect } from "../guard/effects.ts";
import type { HostSession } from "../session/turns.ts";
import type { Hook, HookReply, Payload, SessionEvent, ToolUse } from "./protocol.ts";

const TYPED_COMMAND = /^\s*[/$]crucible:([a-z-]+)(?:\s|$)/;

/** How to read the event in a payload, by the host's name for the hook. */
export type Readers = Record<string, (payload: Payload) => Hook["event"] | undefined>;
export type KnownSession = Pick<HostSession, "host" | "isInteractive"> & Partial<HostSession>;
type EffectsOf = (tool: string, input: Payload, cwd: string) => ToolEffect[];

const SHARED: Readers = {
  SessionStart: () => ({ type: "session.started" }),
  SessionEnd: () => ({ type: "session.ended" }),
};

export const fieldsOf = (value: unknown): Payload => ({ ...(value as object) });
const cwdOf = (payload: Payload): string => textOf(payload.cwd) || process.cwd();

/** `known` is what a host tells of the session in a way of its own. */
export function hookOf(payload: Payload, readers: Readers, known: KnownSession, startedIn?: string): Hook | undefined {
  const event = { ...SHARED, ...readers }[textOf(payload.hook_event_name)]?.(payload);
  const hostSession: HostSession = {
    id: textOf(payload.session_id) || "unnamed",
    model: textOf(payload.model) || undefined,
    origin: "cli",
    isSuccessor: ["clear", "compact", "fork"].includes(textOf(payload.source)),
    ...known,
  };
  return event && { event, hostSession, cwd: cwdOf(payload), startedIn: startedIn ?? cwdOf(payload) };
}

export function useOf(payload: Payload, effectsOf: EffectsOf): ToolUse {
  const tool = textOf(payload.tool_name);
  const input = fieldsOf(payload.tool_input);
  const agentId = textOf(payload.agent_id) || undefined;
  return { tool, input, effects: effectsOf(tool, input, cwdOf(payload)), id: textOf(payload.tool_use_id), agentId };
}

/** For a host that has no event for a typed command, and passes it to the prompt hook like any other text. */
export function promptEvent(prompt: string, host: HostName): SessionEvent {
  const [opening, command] = TYPED_COMMAND.exec(prompt) ?? [];
  if (!opening || !command) return { type: "prompt.typed", text: prompt };
  const text = prompt.slice(opening.length).trim();
  // Left to themselves, these two would take Claude Code for the host.
  const needsHost = (command === "setup" || command === "doctor") && !/--(?:host|uninstall)\b/.test(text);
  return { type: "command.typed", command, text: needsHost ? `${text} --host ${host}` : text };
}

/** A reply as Claude Code takes it. The others differ only in how they decide on a call and hold a turn. */
export function outputOf(reply: HookReply, hookEventName: unknown): object | undefined {
  if (reply.type === "finish") return { continue: false, stopReason: reply.toUser };
  const specific = specificOutput(reply);
  const systemMessage = "toUser" in reply ? reply.toUser : undefined;
  const hookSpecificOutput = specific && { hookEventName, ...specific };
  return systemMessage || specific ? { systemMessage, hookSpecificOutput } : undefined;
}

/** At Stop, added context holds the turn as a block does, and is not shown as an error. */
function specificOutput(reply: Exclude<HookReply, { type: "finish" }>): object | undefined {
  if (reply.type === "allow") return { permissionDecision: "allow" };
  if ("reason" in reply) return { permissionDecision: reply.type, permissionDecisionReason: reply.reason };
  return reply.toAgent ? { additionalContext: reply.toAgent } : undefined;
}
