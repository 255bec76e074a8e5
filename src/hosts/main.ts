// The command hooks' entry. Its argument names the host, or for Claude Code the kind of hook.
import { claudeCode } from "./claude-code/adapter.ts";
import { runHook } from "./run-hook.ts";

async function main(): Promise<void> {
  if (process.argv[2] === "mod") return (await import("./events.ts")).serveMod(claudeCode);
  return runHook(claudeCode);
}

void main();
