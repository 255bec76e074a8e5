// Every event but a plain tool call. Each handler is loaded only when its event comes.
import "./no-jit.ts";
import { rmSync } from "node:fs";
import { createInterface } from "node:readline";
import { openProject } from "../project/project.ts";
import { type Exchange, questionIn, withExchange } from "../session/conversation.ts";
import { joinSession, startTurn } from "../session/session-marks.ts";
import { sessionFile } from "../session/session-places.ts";
import { lastMessageOf, readSession, type Session, updateSession } from "../session/sessions.ts";
import type { Mod } from "./engine.ts";
import { nodeDisk } from "./node-disk.ts";
import type { Adapter, Hook, Reply, SessionEvent } from "./protocol.ts";
import { type Site, siteOf } from "./site.ts";

const PROCEED: Reply = { type: "proceed" };

/** `site` is undefined where Crucible is off. The user's own commands are heard there too. */
export async function answerEvent(hook: Hook<SessionEvent>, site: Site | undefined, mod?: Mod): Promise<Reply> {
  const { event, arrival, cwd } = hook;
  if (event.type === "files.doubted") return site ? productFiles(site, arrival.id, event.paths) : PROCEED;
  // An agent that the engine started has no turn to prove and no user who types.
  if (process.env.CRUCIBLE_ROLE) return PROCEED;
  if (event.type === "command.typed") {
    return (await import("./typed-commands.ts")).onTypedCommand(event, { arrival, cwd, mod }, site);
  }
  if (!site) return PROCEED;
  const caller = { arrival, cwd: site.root, mod };
  const join = async (): Promise<Session> => joinSession(await openProject(site.root), arrival);
  const note = (session: Session, exchange: Exchange, root = site.root): void => {
    const conversation = withExchange(session.conversation, exchange);
    updateSession(root, session, { conversation, hasSpoken: true });
    rmSync(sessionFile(root, session.id, "said"), { force: true });
  };
  switch (event.type) {
    case "turn.ended":
      return (await import("./turn-end.ts")).onTurnEnd(event, caller, site);
    case "work.publishing":
      return (await import("./publishing.ts")).onPublishing(event.publication, caller);
    case "session.started":
      await join();
      return PROCEED;
    case "session.ended": {
      const session = readSession(site.root, arrival.id);
      if (session) updateSession(site.root, session, { pid: undefined, endedIn: session.pid });
      return PROCEED;
    }
    case "prompt.typed": {
      // One host sends the reason for a hold back as if the user had typed it.
      if (event.text.startsWith("Crucible: ")) return PROCEED;
      // A session in a worktree may go back to its first checkout before the turn ends.
      for (const root of new Set([site.root, site.home])) {
        const project = await openProject(root);
        const session = await startTurn(project, await joinSession(project, arrival));
        note(session, { text: event.text, question: questionIn(lastMessageOf(root, session.id) ?? "") }, root);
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
  const input = createInterface({ input: process.stdin });
  const tell = (message: object): void => void process.stdout.write(`${JSON.stringify(message)}\n`);
  const { payload, event } = JSON.parse(await new Promise<string>((resolve) => input.once("line", resolve)));
  const mod: Mod = { tell, listen: (hear) => input.on("line", (line) => hear(JSON.parse(line))) };
  const hook = adapter.read(payload);
  const site = hook && (await siteOf(nodeDisk, hook, process.env.CRUCIBLE_DISABLE));
  const reply = hook ? await answerEvent({ ...hook, event: event ?? hook.event }, site, mod) : PROCEED;
  tell({ type: "reply", reply, ...adapter.write(reply, payload, hook?.event) });
  process.stdin.destroy();
}

async function productFiles({ root }: Site, id: string, paths: string[]): Promise<Reply> {
  const { productFilesAmong } = await import("../git/product-files.ts");
  const tree = readSession(root, id)?.mark.tree ?? "HEAD";
  return { type: "proceed", productFiles: await productFilesAmong(await openProject(root), tree, paths) };
}
