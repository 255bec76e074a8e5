// A command that the user types is taken from the host itself, and run here. No model relays it and no shell sees it.
import { openProject } from "../project/project.ts";
import { joinSession, startTurn } from "../session/session-marks.ts";
import type { Session } from "../session/sessions.ts";
import { type HookCaller, runCommand } from "./engine.ts";
import { noteRefusal } from "../session/holds.ts";
import { nodeDisk } from "./node-disk.ts";
import type { HookReply, SessionEvent } from "./protocol.ts";
import { type ActiveCheckout, checkoutOf } from "./active-checkout.ts";

export async function onTypedCommand(
  { command, text }: Extract<SessionEvent, { type: "command.typed" }>,
  caller: HookCaller,
  checkout: ActiveCheckout | undefined,
): Promise<HookReply> {
  const { hostSession, cwd } = caller;
  // A broken config must not stand in the way of the commands that mend it or switch Crucible off.
  const takeTurn = async ({ root }: ActiveCheckout): Promise<Session | undefined> =>
    openProject(root).then(
      async (project) => startTurn(project, await joinSession(project, hostSession)),
      () => undefined,
    );
  const session = checkout && (await takeTurn(checkout));
  const call = { session: session?.id, command, typed: text };
  const { conclusion, output } = await runCommand(call, { ...caller, cwd: checkout?.root ?? cwd });
  const toUser = conclusion?.toUser ?? output;
  if (checkout && conclusion?.toAgent !== undefined) {
    if (conclusion.status === "REFUSED") await noteRefusal(await openProject(checkout.root), hostSession.id);
    return { type: "proceed", toUser: conclusion.whileHeld, toAgent: conclusion.toAgent };
  }
  // The command may have switched Crucible on, or changed the config, and that change is the user's.
  const now = checkout ?? (await checkoutOf(nodeDisk, { cwd, startedIn: cwd }, process.env.CRUCIBLE_DISABLE));
  if (now && !conclusion) await takeTurn(now);
  return { type: "finish", toUser: toUser || "Done." };
}
