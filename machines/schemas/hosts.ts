// The agent programs that Crucible's hooks run in. The tool hook and the mod read this too, so it imports nothing.

/** Each is also the name of the backend that runs its program. */
export const HOST_NAMES = ["claude", "codex", "gemini"] as const;
export type HostName = (typeof HOST_NAMES)[number];
export const DEFAULT_HOST = "claude";

export interface HostTraits {
  title: string;
  /** Its package, and the version that Crucible is tested with, which is the oldest that it supports. */
  npm: string;
  version: string;
  /** Any of these variables signs it in. */
  keys: string[];
  /** What the user types before a command's name. */
  sigil: string;
  /** Its agent's shell has this variable. Where `namesSession`, it holds the session's id. */
  shellVariable: string;
  namesSession: boolean;
  /** It tells of a message as it is typed, though the agent may not get it until later. */
  tellsAtEnter: boolean;
}

export const HOSTS: Record<HostName, HostTraits> = {
  codex: {
    title: "Codex",
    npm: "@openai/codex",
    version: "0.177.4",
    keys: ["CODEX_API_KEY"],
    sigil: "$",
    shellVariable: "CODEX_SESSION_ID",
    namesSession: true,
    tellsAtEnter: false,
  },
  claude: {
    title: "Claude Code",
    npm: "@anthropic-ai/claude-code",
    version: "2.1.358",
    keys: ["ANTHROPIC_API_KEY", "CLAUDE_CODE_OAUTH_TOKEN"],
    sigil: "/",
    shellVariable: "CLAUDE_CODE_SESSION_ID",
    namesSession: true,
    tellsAtEnter: true,
  },
  gemini: {
    title: "Gemini CLI",
    npm: "@google/gemini-cli",
    version: "0.72.0",
    keys: ["GEMINI_API_KEY"],
    sigil: "/",
    shellVariable: "GEMINI_CLI",
    namesSession: false,
    tellsAtEnter: false,
  },
};

/** What the user types in this host for `crucible <command>`. */
export function typedCommand(host: HostName, command: string): string {
  return `${HOSTS[host].sigil}crucible:${command}`;
}
