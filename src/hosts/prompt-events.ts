import type { SessionEvent } from "./protocol.ts";

const TYPED_COMMAND = /^\s*[/$]crucible:([a-z-]+)(?:\s|$)/;

/** For a host that has no event for a typed command, and passes it to the prompt hook like any other text. */
export function promptEvent(prompt: string): SessionEvent {
  const [opening, command] = TYPED_COMMAND.exec(prompt) ?? [];
  return opening && command
    ? { type: "command.typed", command, text: prompt.slice(opening.length).trim() }
    : { type: "prompt.typed", text: prompt };
}
