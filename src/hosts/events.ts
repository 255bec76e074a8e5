// Every event but a plain tool call. Each handler is loaded only when its event comes.
import { messageOf } from "../errors.ts";
import { openProject } from "../project/project.ts";
import { hasAgentsConfig } from "../session/agents-config.ts";
import { readCheckout, send } from "../session/checkout.ts";
import { keptMessage } from "../session/conversation.ts";
import { readSession } from "../session/sessions.ts";
import { joinSession, userTyped } from "../session/turns.ts";
import type { Mod } from "./engine.ts";
import { nodeDisk } from "./node-disk.ts";
import type { Adapter, Hook, HookReply, SessionEvent } from "./protocol.ts";
import { type ActiveCheckout, checkoutOf } from "./active-checkout.ts";

const PROCEED: HookReply = { type: "proceed" };

/** `checkout` is undefined where Crucible is off. The user's own commands are heard there too. */
export async function answerEvent(
  hook: Hook<SessionEvent>,
  checkout: ActiveCheckout | undefined,
  mod?: Mod,
): Promise<HookReply> {
  const { event, hostSession, cwd } = hook;
  if (event.type === "files.doubted") return checkout ? productFiles(checkout, event.paths) : PROCEED;
  // An agent that the engine started has no turn to prove and no user who types.
  if (process.env.CRUCIBLE_ROLE) return PROCEED;
  if (event.type === "command.typed") {
    return (await import("./typed-commands.ts")).onTypedCommand(event, { hostSession, cwd, mod }, checkout);
  }
  if (!checkout) return PROCEED;
  const caller = { hostSession, cwd: checkout.root, mod };
  const { id } = hostSession;
  switch (event.type) {
    case "turn.ended":
      return (await import("./turn-end.ts")).onTurnEnd(event, caller, checkout);
    case "proof.pending": {
      const isOn = async (): Promise<boolean> => (await checkoutOf(nodeDisk, hook, undefined)) !== undefined;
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
      let reply = PROCEED;
      // A session in a worktree may go back to its first checkout before the turn ends.
      for (const root of new Set([checkout.root, checkout.home])) {
        const project = await openProject(root);
        const joined = await joinSession(project, hostSession);
        // If a turn was cut short, its end never looked at the config, which would now pass for the user's.
        await hasAgentsConfig(project, joined);
        const typed = await userTyped(project, joined, hostSession, event);
        if (root === checkout.root) reply = greeting({ ...typed, hasAdopted: joined.hasAdopted });
      }
      return reply;
    }
    case "plan.approved":
    case "question.answered": {
      await joinSession(await openProject(checkout.root), hostSession);
      const said =
        "plan" in event ? { text: event.plan, isPlan: true } : { text: event.answer, question: event.question };
      await send(checkout, id, { type: "user.answered", message: keptMessage(said) });
      return PROCEED;
    }
  }
}

function greeting({ state, hasAdopted }: Awaited<ReturnType<typeof joinSession>>): HookReply {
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
  const checkout = hook && (await checkoutOf(nodeDisk, hook, process.env.CRUCIBLE_DISABLE));
  const reply = hook ? await answerEvent({ ...hook, event: event ?? hook.event }, checkout, mod) : PROCEED;
  tell({ type: "reply", reply, ...adapter.write(reply, payload, hook?.event) });
  process.stdin.destroy();
}

async function productFiles({ root }: ActiveCheckout, paths: string[]): Promise<HookReply> {
  const { productFilesAmong } = await import("../git/product-files.ts");
  const { works, mark } = readCheckout(root);
  const tree = (works[0]?.mark ?? mark)?.tree ?? "HEAD";
  return { type: "proceed", productFiles: await productFilesAmong(await openProject(root), tree, paths) };
}
