// A command that the user types is taken from the host itself, and run here. No model relays it and no shell sees it.
import { openProject } from "../project/project.ts";
import { hasAgentsConfig } from "../session/agents-config.ts";
import { send } from "../session/checkout.ts";
import { joinSession, userTyped } from "../session/turns.ts";
import { type HookCaller, runCommand } from "./engine.ts";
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
  const hear = ({ root }: ActiveCheckout, isAfter: boolean): Promise<string | undefined> =>
    openProject(root).then(
      async (project) => {
        const joined = await joinSession(project, hostSession);
        if (!isAfter) await hasAgentsConfig(project, joined);
        await userTyped(project, joined, hostSession);
        return hostSession.id;
      },
      () => undefined,
    );
  const call = { session: checkout && (await hear(checkout, false)), command, typed: text };
  const { conclusion, output } = await runCommand(call, { ...caller, cwd: checkout?.root ?? cwd });
  const toUser = conclusion?.toUser ?? output;
  // The command may have switched Crucible on, or changed the config, and that change is the user's.
  const now = checkout ?? (await checkoutOf(nodeDisk, { cwd, startedIn: cwd }, process.env.CRUCIBLE_DISABLE));
  const session = now && !conclusion ? await hear(now, true) : call.session;
  if (now && session) await send(now, session, { type: "command.ended" });
  if (checkout && conclusion?.toAgent !== undefined)
    return { type: "proceed", toUser: conclusion.whileHeld, toAgent: conclusion.toAgent };
  return { type: "finish", toUser: toUser || "Done." };
}
