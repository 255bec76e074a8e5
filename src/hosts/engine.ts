// Runs a command of the CLI for a hook.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { dirname, join } from "node:path";
import { text } from "node:stream/consumers";
import type { Project } from "../project/project.ts";
import type { BackgroundMessage, Conclusion, EngineMessage, HookCall } from "../session/channel.ts";
import { send } from "../session/checkout.ts";
import type { StoredCheckout } from "../session/session-files.ts";
import { afterLostProof } from "../session/turns.ts";
import type { Hook } from "./protocol.ts";

/** The way to and from Claude Code's mod. */
export interface Mod {
  tell(message: EngineMessage | BackgroundMessage): void;
  /** In place of whoever listened before. */
  listen(hear: (answer: object) => void): void;
}

export interface HookCaller extends Pick<Hook, "hostSession" | "cwd"> {
  mod?: Mod;
}

/** There is a conclusion only if the command drove the session's work. */
export async function runCommand(
  call: Omit<HookCall, "hasMod" | "isInteractive">,
  { hostSession, cwd, mod }: HookCaller,
): Promise<{ conclusion?: Conclusion; output: string }> {
  const launcher = join(dirname(process.argv[1] ?? ""), "../bin/crucible");
  // In a group of its own, it outlives a hook that is killed, and takes the closing of the channel as an interrupt.
  const child = spawn(process.execPath, [launcher, "--from-hook"], {
    cwd,
    detached: true,
    stdio: ["ignore", "pipe", "pipe", "ipc"],
  });
  const tell = (message: object): void => void child.send(message, () => undefined);
  let conclusion: Conclusion | undefined;
  child.on("message", (message: EngineMessage) => {
    if (message.type === "concluded") conclusion = message;
    else mod?.tell(message);
  });
  mod?.listen(tell);
  tell({ ...call, hasMod: mod !== undefined, isInteractive: hostSession.isInteractive } satisfies HookCall);
  const printed = Promise.all([child.stdout, child.stderr].flatMap((stream) => (stream ? text(stream) : [])));
  await once(child, "close");
  const output = (await printed).join("").trim();
  return { conclusion, output: output.replace(/^crucible: /m, "") };
}

/** Has the checkout's first work proved. Whatever becomes of the engine, that work is then no longer waiting or being proved. */
export async function proveFrozenWork(
  project: Project,
  caller: HookCaller,
  proof: HookCall["proof"],
  command: "next" | "approve" = "next",
): Promise<{ conclusion: Conclusion; checkout: StoredCheckout }> {
  const session = caller.hostSession.id;
  // A yes in the mod's dialog is the user's own word.
  const typed = command === "approve" ? "" : undefined;
  const { conclusion, output } = await runCommand({ session, command, typed, proof }, caller);
  const checkout = await afterLostProof(project);
  if (conclusion) return { conclusion, checkout };
  const toUser = `Crucible: not complete. ${output || "The proof was cut short. To go on: /crucible:prove"}`;
  return {
    conclusion: { type: "concluded", status: "HALTED", toUser },
    checkout: await send(project, session, { type: "proof.failed", isMendable: false }, { type: "consent.withheld" }),
  };
}
