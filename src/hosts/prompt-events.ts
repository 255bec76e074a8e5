import type { HostName } from "../../machines/schemas/hosts.ts";
import type { SessionEvent } from "./protocol.ts";

const TYPED_COMMAND = /^\s*[/$]crucible:([a-z-]+)(?:\s|$)/;

/** For a host that has no event for a typed command, and passes it to the prompt hook like any other text. */
export function promptEvent(prompt: string, host: HostName): SessionEvent {
  const [opening, command] = TYPED_COMMAND.exec(prompt) ?? [];
  if (!opening || !command) return { type: "prompt.typed", text: prompt };
  const text = prompt.slice(opening.length).trim();
  // Left to themselves, these two would take Claude Code for the host.
  const needsHost = (command === "setup" || command === "doctor") && !/--(?:host|uninstall)\b/.test(text);
  return { type: "command.typed", command, text: needsHost ? `${text} --host ${host}` : text };
}
