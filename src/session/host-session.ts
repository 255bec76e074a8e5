// The tool hook and the mod use this too, so it uses nothing of Node's.
import { type HostName, HOSTS } from "../../machines/schemas/hosts.ts";

/** The session that an event comes from, as its host describes it. */
export interface HostSession {
  id: string;
  host: HostName;
  /** The host's process, where one process serves one session. */
  pid?: number;
  /** The conversation's model, where the event names it. */
  model?: string;
  /** A person is there to answer a question. */
  isInteractive: boolean;
  origin: "cli" | "sdk";
  entrypoint?: string;
  /** It takes the place of another in the same process, as after /clear. */
  isSuccessor: boolean;
}

/** What the user types in this host for `crucible <command>`. */
export function typedCommand(host: HostName, command: string): string {
  return `${HOSTS[host].sigil}crucible:${command.replace(/^crucible /, "")}`;
}
