// Gemini's hooks are told neither the session's model nor whether anyone is there, so both are read from how it was started.
import { spawnSync } from "node:child_process";
import { openSync, readFileSync } from "node:fs";
import { unlessThrows } from "../../errors.ts";
import { hasOption, optionValues, readArguments } from "../../guard/words.ts";
import type { HostSession } from "../../session/turns.ts";

export function howStarted(pid: number): Pick<HostSession, "model" | "isInteractive"> {
  const parsed = readArguments(commandLineOf(pid), "-m --model -p --prompt -i --prompt-interactive");
  const hasTerminal = unlessThrows(() => openSync("/dev/tty", "r")) !== undefined;
  return {
    model: optionValues(parsed, "-m --model").at(-1),
    isInteractive: !hasOption(parsed, "-p --prompt") && hasTerminal,
  };
}

function commandLineOf(pid: number): string[] {
  if (process.platform === "linux") return readFileSync(`/proc/${pid}/cmdline`, "utf8").split("\0");
  return spawnSync("ps", ["-o", "args=", "-p", String(pid)], { encoding: "utf8" }).stdout?.split(/\s+/) ?? [];
}
