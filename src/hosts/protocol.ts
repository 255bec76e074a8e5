// What a host tells Crucible and what it hears back, in the same terms for every host. An adapter translates both ways.
import type { Message } from "../../machines/checkout/records.ts";
import type { ToolEffect } from "../guard/effects.ts";
import type { ShellLine } from "../guard/publications.ts";
import type { HostSession } from "../session/turns.ts";

export interface ToolUse {
  /** The host's name for the tool, and its input as the host gave it. Only the receipt reads these. */
  tool: string;
  input: Record<string, unknown>;
  effects: ToolEffect[];
  /** A call without an id leaves no receipt. */
  id: string;
  agentId?: string;
}

/** A call that was denied names the rule, and one that failed has an error, if only an empty one. */
export type ToolOutcome = { rule?: string; ms?: number; error?: string };

type ToolEvent = { type: "tool.before"; use: ToolUse } | { type: "tool.after"; use: ToolUse; outcome: ToolOutcome };

export interface TurnEnd {
  type: "turn.ended";
  lastMessage: string;
  running?: ("subagent" | "shell")[];
  /** Only the mod hears of a turn that Esc or an error ended. */
  isInterrupted?: boolean;
}

export type SessionEvent =
  | { type: "session.started" | "session.ended" }
  /** Only what a person wrote, and not a Crucible command. `turn` is the same for one that is typed during a turn. */
  | { type: "prompt.typed"; text: string; turn?: string }
  /** `command` is bare, as in `forge`. `text` is all that followed it. */
  | { type: "command.typed"; command: string; text: string }
  /** Through a tool's dialog: the plan that they approved, or their answers. */
  | { type: "user.answered"; message: Message }
  | TurnEnd
  /** From the mod, which can show a verdict and wake the agent after the turn. */
  | { type: "proof.pending" }
  /** The tool hook sends these two itself. */
  | { type: "work.publishing"; lines: ShellLine[] }
  | { type: "files.doubted"; paths: string[] };

/** Every text for the agent starts with "Crucible:", so that a host which echoes one as a prompt can tell. */
export type HookReply =
  /** Crucible has no objection. After a typed command the agent takes its turn. */
  | { type: "proceed"; toUser?: string; toAgent?: string; productFiles?: string[] }
  /** The tool call needs no permission from the user. */
  | { type: "allow" }
  | { type: "deny"; reason: string; toUser?: string }
  /** Only the user can allow the tool call. */
  | { type: "ask"; reason: string }
  /** The turn goes on. Holding is routine unless `isFault`. */
  | { type: "hold"; toAgent: string; toUser?: string; isFault?: boolean }
  /** The typed command is done, and no model is to be called. */
  | { type: "finish"; toUser: string };

export const PROCEED: HookReply = { type: "proceed" };

export interface Hook<Event = ToolEvent | SessionEvent> {
  event: Event;
  hostSession: HostSession;
  cwd: string;
  /** The folder that the session started in. */
  startedIn: string;
}

export type Payload = Record<string, unknown>;

export interface Adapter {
  /** Undefined for a payload that is of no concern. */
  read(payload: Payload): Hook | undefined;
  /** `stdout` is printed as JSON. With `stderr`, the hook exits 2. */
  write(reply: HookReply, payload: Payload): { stdout?: object; stderr?: string };
}
