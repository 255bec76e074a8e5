// Every event but a plain tool call. Each handler is loaded only when its event comes.
import { rmSync } from "node:fs";
import { openProject } from "../project/project.ts";
import { hasAgentsConfig } from "../session/agents-config.ts";
import { type Exchange, questionIn, withExchange } from "../session/conversation.ts";
import { joinSession, startTurn } from "../session/session-marks.ts";
import { sessionFile } from "../session/session-files.ts";
import { lastMessageOf, readSession, type Session, updateSession } from "../session/sessions.ts";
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
  if (event.type === "files.doubted") return checkout ? productFiles(checkout, hostSession.id, event.paths) : PROCEED;
  // An agent that the engine started has no turn to prove and no user who types.
  if (process.env.CRUCIBLE_ROLE) return PROCEED;
  if (event.type === "command.typed") {
    return (await import("./typed-commands.ts")).onTypedCommand(event, { hostSession, cwd, mod }, checkout);
  }
  if (!checkout) return PROCEED;
  const caller = { hostSession, cwd: checkout.root, mod };
  const join = async (): Promise<Session> => joinSession(await openProject(checkout.root), hostSession);
  const note = (session: Session, exchange: Exchange, root = checkout.root): void => {
    const conversation = withExchange(session.conversation, exchange);
    updateSession(root, session, { conversation, hasSpoken: true });
    rmSync(sessionFile(root, session.id, "said"), { force: true });
  };
  switch (event.type) {
    case "turn.ended":
      return (await import("./turn-end.ts")).onTurnEnd(event, caller, checkout);
    case "work.publishing":
      return (await import("./publishing.ts")).onPublishing(event.publication, caller);
    case "session.started":
      await join();
      return PROCEED;
    case "session.ended": {
      const session = readSession(checkout.root, hostSession.id);
      if (session) updateSession(checkout.root, session, { pid: undefined, endedIn: session.pid });
      return PROCEED;
    }
    case "prompt.typed": {
      // Gemini sends the reason for a hold back as if the user had typed it.
      if (hostSession.host === "gemini" && event.text.startsWith("Crucible: ")) return PROCEED;
      // A session in a worktree may go back to its first checkout before the turn ends.
      for (const root of new Set([checkout.root, checkout.home])) {
        const project = await openProject(root);
        const joined = await joinSession(project, hostSession);
        const lastMessage = lastMessageOf(root, joined.id);
        // The turn was cut short, so its end never looked at the config, which the new turn would take for the user's.
        if (lastMessage === undefined) await hasAgentsConfig(project, joined);
        note(await startTurn(project, joined), { text: event.text, question: questionIn(lastMessage ?? "") }, root);
      }
      return PROCEED;
    }
    case "plan.approved":
      note(await join(), { text: event.plan, isPlan: true });
      return PROCEED;
    case "question.answered":
      note(await join(), { text: event.answer, question: event.question });
      return PROCEED;
  }
}

/**
 * Serves one event for Claude Code's mod, in lines of JSON. The first holds the host's payload, and the event where the
 * mod raised it. The last that goes back is the reply, also as a command hook would print it. Those between are the engine's.
 */
export async function serveMod(adapter: Adapter): Promise<void> {
  const input = (await import("node:readline")).createInterface({ input: process.stdin });
  const tell = (message: object): void => void process.stdout.write(`${JSON.stringify(message)}\n`);
  const { payload, event } = JSON.parse(await new Promise<string>((resolve) => input.once("line", resolve)));
  const mod: Mod = { tell, listen: (hear) => input.on("line", (line) => hear(JSON.parse(line))) };
  const hook = adapter.read(payload);
  const checkout = hook && (await checkoutOf(nodeDisk, hook, process.env.CRUCIBLE_DISABLE));
  const reply = hook ? await answerEvent({ ...hook, event: event ?? hook.event }, checkout, mod) : PROCEED;
  tell({ type: "reply", reply, ...adapter.write(reply, payload, hook?.event) });
  process.stdin.destroy();
}

async function productFiles({ root }: ActiveCheckout, id: string, paths: string[]): Promise<HookReply> {
  const { productFilesAmong } = await import("../git/product-files.ts");
  const tree = readSession(root, id)?.mark.tree ?? "HEAD";
  return { type: "proceed", productFiles: await productFilesAmong(await openProject(root), tree, paths) };
}
