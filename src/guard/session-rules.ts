// The agent's wish to ask its user something, which a session must hear of before the call runs.
import { crucibleArguments } from "./control-rules.ts";
import type { ToolEffect } from "./effects.ts";
import { commandsOf } from "./shell/read-shell.ts";
import { hasOption } from "./words.ts";

/** `alone` if the call is `crucible next --ask` and nothing else. */
export function askingIn(effects: ToolEffect[]): "alone" | "among others" | undefined {
  const lines = effects.flatMap((effect) =>
    effect.type === "shell" && effect.line.includes("--ask") ? effect.line : [],
  );
  const asks = lines.flatMap(commandsOf).some((command) => {
    const parsed = crucibleArguments(command);
    return parsed?.operands[0] === "next" && hasOption(parsed, "--ask");
  });
  if (!asks) return undefined;
  const isBare = effects.every((effect) => effect.type === "shell" && effect.line.trim() === "crucible next --ask");
  return isBare ? "alone" : "among others";
}
