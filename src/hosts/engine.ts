// Runs a command of the CLI for a hook.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { dirname, join } from "node:path";
import { text } from "node:stream/consumers";
import type { HostSession } from "../session/host-session.ts";
import type { Conclusion, EngineMessage, HookCall } from "../session/channel.ts";

/** The way to and from Claude Code's mod. */
export interface Mod {
  tell(message: EngineMessage): void;
  listen(hear: (answer: object) => void): void;
}

export interface HookCaller {
  hostSession: HostSession;
  cwd: string;
  mod?: Mod;
}

export interface CommandResult {
  /** Missing unless the command drove the session's work. */
  conclusion?: Conclusion;
  output: string;
}

export async function runCommand(
  call: Omit<HookCall, "hasMod" | "isInteractive">,
  { hostSession, cwd, mod }: HookCaller,
): Promise<CommandResult> {
  const launcher = join(dirname(process.argv[1] ?? ""), "../bin/crucible");
  // In a group of its own, it outlives a hook that is killed, and takes the closing of the channel as an interrupt.
  const child = spawn(process.execPath, [launcher, "--from-hook"], {
    cwd,
    detached: true,
    stdio: ["ignore", "pipe", "pipe", "ipc"],
  });
  const send = (message: object): void => void child.send(message, () => undefined);
  let conclusion: Conclusion | undefined;
  child.on("message", (message: EngineMessage) => {
    if (message.type === "concluded") conclusion = message;
    else mod?.tell(message);
  });
  mod?.listen(send);
  send({ ...call, hasMod: mod !== undefined, isInteractive: hostSession.isInteractive } satisfies HookCall);
  const streams = [child.stdout, child.stderr].flatMap((stream) => (stream ? text(stream) : []));
  const [printed] = await Promise.all([Promise.all(streams), once(child, "close")]);
  return {
    conclusion,
    output: printed
      .join("")
      .trim()
      .replace(/^crucible: /m, ""),
  };
}
