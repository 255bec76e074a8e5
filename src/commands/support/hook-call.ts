// This process's end of the channel, when a hook started it.
import { once } from "node:events";
import type { Interfaces } from "@oclif/core";
import { mayStartCommands, requireAccepted } from "../../app/accepted.ts";
import { UserError } from "../../errors.ts";
import { openProject } from "../../project/project.ts";
import {
  type ModAnswer,
  answerSchema,
  type EngineMessage,
  type HookCall,
  hookCallSchema,
  type ModQuestion,
} from "../../session/channel.ts";
import { argvOf } from "./typed-arguments.ts";

let received: HookCall | undefined;
let asked = 0;

export function hookCall(): HookCall | undefined {
  return received;
}

/** Waits for the hook to say what it wants, and returns the command line that stands for it. */
export async function receiveCall(config: Interfaces.Config): Promise<string[]> {
  const [message] = await once(process, "message");
  received = hookCallSchema.parse(message);
  // The host ends a hook that the user interrupts. To the engine that is Ctrl-C.
  process.once("disconnect", () => process.emit("SIGINT") || process.exit(1));
  process.channel?.unref();
  const command = config.findCommand(received.command);
  if (!command) throw new UserError(`There is no command ${JSON.stringify(received.command)}.`);
  const argv = argvOf(received.typed ?? "", command);
  // A push that needs no proof starts nothing, so its gate asks this only when it must.
  if (!received.publication && mayStartCommands(command.id, argv))
    await requireAccepted(await openProject(process.cwd()), command.id);
  return [command.id, ...argv];
}

export function tellHook(message: EngineMessage): Promise<void> {
  return new Promise((resolve) => process.send?.(message, undefined, undefined, () => resolve()));
}

/** Rejects if `signal` fires first, and the question is then withdrawn. */
export function askMod(question: ModQuestion, signal: AbortSignal): Promise<ModAnswer> {
  signal.throwIfAborted();
  const id = ++asked;
  return new Promise((resolve, reject) => {
    const hear = (message: unknown): void => {
      const answer = answerSchema.parse(message);
      if (answer.id !== id) return;
      stopWaiting();
      resolve(answer);
    };
    const withdraw = (): void => {
      stopWaiting();
      void tellHook({ type: "withdrawn", id });
      reject(signal.reason);
    };
    const stopWaiting = (): void => {
      process.off("message", hear);
      signal.removeEventListener("abort", withdraw);
      if (process.listenerCount("message") === 0) process.channel?.unref();
    };
    process.on("message", hear).channel?.ref();
    signal.addEventListener("abort", withdraw);
    void tellHook({ ...question, id });
  });
}
