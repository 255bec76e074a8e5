// The command hooks' entry. Its argument names the host, or for Claude Code the kind of hook.
import { claudeCode } from "./claude-code/adapter.ts";
import { runHook } from "./run-hook.ts";

async function main(): Promise<void> {
  switch (process.argv[2]) {
    case "mod":
      return (await import("./events.ts")).serveMod(claudeCode);
    case "codex":
      return runHook((await import("./codex/adapter.ts")).codex);
    case "gemini":
      return runHook((await import("./gemini/adapter.ts")).gemini);
    default:
      return runHook(claudeCode);
  }
}

void main();
