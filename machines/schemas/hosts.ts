// The agent programs that Crucible's hooks run in. The tool hook and the mod read this too, so it imports nothing.

/** Each is also the name of the backend that runs its program. */
export const HOST_NAMES = ["claude", "codex", "gemini"] as const;
export type HostName = (typeof HOST_NAMES)[number];

interface HostTraits {
  /** What the user types before a command's name. */
  sigil: string;
  /** Its agent's shell has this variable. Where `namesSession`, it holds the session's id. */
  shellVariable: string;
  namesSession: boolean;
  /** It tells of a message as it is typed, though the agent may not get it until later. */
  tellsAtEnter: boolean;
}

export const HOSTS: Record<HostName, HostTraits> = {
  codex: { sigil: "$", shellVariable: "CODEX_SESSION_ID", namesSession: true, tellsAtEnter: false },
  claude: { sigil: "/", shellVariable: "CLAUDE_CODE_SESSION_ID", namesSession: true, tellsAtEnter: true },
  gemini: { sigil: "/", shellVariable: "GEMINI_CLI", namesSession: false, tellsAtEnter: false },
};

/** What the user types in this host for `crucible <command>`. */
export function typedCommand(host: HostName, command: string): string {
  return `${HOSTS[host].sigil}crucible:${command}`;
}
