// This process's end of the channel, when a hook started it.
import { once } from "node:events";
import type { Interfaces } from "@oclif/core";
import { mayStartCommands, requireAccepted } from "../../app/accepted.ts";
import { UserError } from "../../errors.ts";
import { openProject } from "../../project/project.ts";
import * as channel from "../../session/channel.ts";
import { argvOf } from "./typed-arguments.ts";

/** What the hook that started this process wants. */
export let hookCall: channel.HookCall | undefined;

const unanswered = new Map<number, (answer: channel.ModAnswer) => void>();
let asked = 0;

/** Waits for the hook to say what it wants, and returns the command line that stands for it. */
export async function receiveCall(config: Interfaces.Config): Promise<string[]> {
  const [message] = await once(process, "message");
  hookCall = channel.hookCallSchema.parse(message);
  process.on("message", (later) => {
    const answer = channel.answerSchema.parse(later);
    unanswered.get(answer.id)?.(answer);
  });
  // The host ends a hook that the user interrupts. To the engine that is Ctrl-C.
  process.once("disconnect", () => process.emit("SIGINT") || process.exit(1));
  process.channel?.unref();
  const command = config.findCommand(hookCall.command);
  if (!command) throw new UserError(`There is no command ${JSON.stringify(hookCall.command)}.`);
  const argv = argvOf(hookCall.typed ?? "", command);
  // A push that needs no proof starts nothing, so its gate asks this only when it must.
  if (!hookCall.publication && mayStartCommands(command.id, argv))
    await requireAccepted(await openProject(process.cwd()), command.id);
  return [command.id, ...argv];
}

export function tellHook(message: channel.EngineMessage): Promise<void> {
  return new Promise((resolve) => process.send?.(message, undefined, undefined, () => resolve()));
}

/** Rejects if `signal` fires first, and the question is then withdrawn. */
export async function askMod(question: channel.ModQuestion, signal: AbortSignal): Promise<channel.ModAnswer> {
  signal.throwIfAborted();
  const id = ++asked;
  process.channel?.ref();
  const answer = await new Promise<channel.ModAnswer | undefined>((resolve) => {
    unanswered.set(id, resolve);
    signal.addEventListener("abort", () => resolve(undefined), { once: true });
    void tellHook({ ...question, id });
  });
  unanswered.delete(id);
  if (unanswered.size === 0) process.channel?.unref();
  if (answer) return answer;
  void tellHook({ type: "withdrawn", id });
  throw signal.reason;
}
