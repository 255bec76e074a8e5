import { homedir } from "node:os";
import { join, resolve } from "node:path";

/** Where Claude Code keeps the user's settings, skills, plugins and session logs. */
export function claudeFolder(): string {
  return resolve(process.env.CLAUDE_CONFIG_DIR || join(homedir(), ".claude"));
}
