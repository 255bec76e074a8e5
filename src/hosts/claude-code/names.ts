// What the adapter and the mod must agree on.
import { textOf } from "../../guard/effects.ts";
import type { Payload, TurnEnd } from "../protocol.ts";

/** The commands that a hook carries out. The others are for the agent: it fills scaffolds in, and reads the companion. */
export const HOOKED_COMMAND = /^crucible:(?!.*-new$|crucible-)/;

/** Marks the dialog in which the mod asks for consent, whose answer is no part of the task. */
export const CONSENT_HEADER = "Crucible";

/** Begins the agent type of each subagent that fills a role. The host puts the plugin's name before it. */
export const SEAT = "seat-";

export function isSeat(agentType: unknown): boolean {
  return textOf(agentType).startsWith(`crucible:${SEAT}`);
}

/** The event in a Stop's payload. The subagents that fill roles are no work of the agent's. */
export function turnEndOf(payload: Payload): TurnEnd {
  const tasks = Array.isArray(payload.background_tasks) ? payload.background_tasks : [];
  const running = tasks
    .filter((task) => /^(?:running|pending)$/.test(task?.status ?? "running"))
    .filter((task) => !isSeat(task?.agent_type))
    .map((task) => (task?.type === "subagent" ? "subagent" : "shell"));
  return { type: "turn.ended", lastMessage: textOf(payload.last_assistant_message), running };
}
