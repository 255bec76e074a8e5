// Every event but a plain tool call. The larger handlers are loaded only when their event comes.
import { messageOf } from "../errors.ts";
import { openProject } from "../project/project.ts";
import { readCheckout, send } from "../session/checkout.ts";
import { keptMessage } from "../session/conversation.ts";
import { readSession } from "../session/sessions.ts";
import { type Joined, joinSession, userTyped } from "../session/turns.ts";
import type { ActiveCheckout } from "./active-checkout.ts";
import { type HookCaller, type Mod, runCommand } from "./engine.ts";
import { checkoutOf } from "./node-disk.ts";
import { type Adapter, type Hook, type HookReply, PROCEED, type SessionEvent } from "./protocol.ts";

/** `checkout` is undefined where Crucible is off. The user's own commands are heard there too. */
export async function answerEvent(hook: Hook<SessionEvent>, checkout?: ActiveCheckout, mod?: Mod): Promise<HookReply> {
  const { event, hostSession, cwd } = hook;
  if (event.type === "files.doubted") return checkout ? productFiles(checkout, event.paths) : PROCEED;
  // An agent that the engine started has no turn to prove and no user who types.
  if (process.env.CRUCIBLE_ROLE) return PROCEED;
  const caller = { hostSession, cwd: checkout?.root ?? cwd, mod };
  if (event.type === "command.typed") return onTypedCommand(event, caller, checkout);
  if (!checkout) return PROCEED;
  const { id } = hostSession;
  switch (event.type) {
    case "turn.ended":
      return (await import("./turn-end.ts")).onTurnEnd(event, caller, checkout);
    case "proof.pending": {
      const isOn = async (): Promise<boolean> => (await checkoutOf(cwd, hook.startedIn)) !== undefined;
      try {
        if (mod) await (await import("./background.ts")).proveInBackground({ ...caller, mod, isOn });
        return PROCEED;
      } catch (error) {
        await send(checkout, id, { type: "proof.failed", isMendable: false });
        return { type: "proceed", toUser: `Crucible: not complete. The gate could not run: ${messageOf(error)}` };
      }
    }
    case "work.publishing":
      return (await import("./publishing.ts")).onPublishing(event.lines, caller, checkout);
    case "session.started":
      return greeting(await joinSession(await openProject(checkout.root), hostSession, { isStart: true }));
    case "session.ended":
      if (readSession(checkout.root, id)) await send(checkout, id, { type: "session.ended" });
      return PROCEED;
    case "prompt.typed": {
      const typed = await userTyped(await openProject(checkout.root), hostSession, { prompt: event });
      // A session in a worktree may go back to its first checkout before the turn ends.
      if (checkout.home !== checkout.root)
        await userTyped(await openProject(checkout.home), hostSession, { prompt: event });
      return greeting(typed);
    }
    case "user.answered":
      await joinSession(await openProject(checkout.root), hostSession);
      await send(checkout, id, { type: "user.answered", message: keptMessage(event.message) });
      return PROCEED;
  }
}

/** It is taken from the host itself, and run here. No model relays it and no shell sees it. */
async function onTypedCommand(
  { command, text }: { command: string; text: string },
  caller: HookCaller,
  checkout: ActiveCheckout | undefined,
): Promise<HookReply> {
  const { hostSession, cwd } = caller;
  // A broken config must not stand in the way of the commands that mend it or switch Crucible off.
  const hear = async ({ root }: ActiveCheckout, hasRun: boolean): Promise<string | undefined> => {
    const project = await openProject(root).catch(() => undefined);
    if (project) await userTyped(project, hostSession, { hasRun });
    return project && hostSession.id;
  };
  const call = { session: checkout && (await hear(checkout, false)), command, typed: text };
  const { conclusion, output } = await runCommand(call, caller);
  // The command may have switched Crucible on, or changed the config, and that change is the user's.
  const now = checkout ?? (await checkoutOf(cwd, cwd));
  const session = now && !conclusion ? await hear(now, true) : call.session;
  if (now && session) await send(now, session, { type: "command.ended" });
  if (checkout && conclusion?.toAgent !== undefined)
    return { type: "proceed", toUser: conclusion.whileHeld, toAgent: conclusion.toAgent };
  return { type: "finish", toUser: (conclusion?.toUser ?? output) || "Done." };
}

function greeting({ state, hasAdopted }: Joined): HookReply {
  if (!hasAdopted || state === "clean" || state === "executing") return PROCEED;
  const next = state === "waiting" || state === "proving" ? "A proof will follow." : "To go on: /crucible:prove";
  return { type: "proceed", toUser: `Crucible: An earlier session left work here that is not proved. ${next}` };
}

/**
 * Serves one event for Claude Code's mod, in lines of JSON. The first holds the host's payload, and the event where the
 * mod raised it. The last that goes back is the reply, also as a command hook would print it. Those between are the engine's.
 */
export async function serveMod(adapter: Adapter): Promise<void> {
  const input = (await import("node:readline")).createInterface({ input: process.stdin });
  const tell = (message: object): void => void process.stdout.write(`${JSON.stringify(message)}\n`);
  const { payload, event } = JSON.parse(await new Promise<string>((resolve) => input.once("line", resolve)));
  const mod: Mod = {
    tell,
    listen: (hear) => input.removeAllListeners("line").on("line", (line) => hear(JSON.parse(line))),
  };
  // A host that was killed sends no signal. The engine takes this process's end as an interrupt.
  process.stdin.once("end", () => process.exit());
  const hook = adapter.read(payload);
  const checkout = hook && (await checkoutOf(hook.cwd, hook.startedIn));
  const reply = hook ? await answerEvent({ ...hook, event: event ?? hook.event }, checkout, mod) : PROCEED;
  tell({ type: "reply", reply, ...adapter.write(reply, payload) });
  process.stdin.destroy();
}

async function productFiles({ root }: ActiveCheckout, paths: string[]): Promise<HookReply> {
  const { productFilesAmong } = await import("../git/product-files.ts");
  const { works, mark } = readCheckout(root);
  const tree = (works[0]?.mark ?? mark)?.tree ?? "HEAD";
  return { type: "proceed", productFiles: await productFilesAmong(await openProject(root), tree, paths) };
}
