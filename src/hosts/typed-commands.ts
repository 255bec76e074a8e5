// A command that the user types is taken from the host itself, and run here. No model relays it and no shell sees it.
import { openProject } from "../project/project.ts";
import { joinSession, startTurn } from "../session/session-marks.ts";
import type { Session } from "../session/sessions.ts";
import { type Caller, runCommand } from "./engine.ts";
import { noteRefusal } from "./holds.ts";
import { nodeDisk } from "./node-disk.ts";
import type { Reply, SessionEvent } from "./protocol.ts";
import { type Site, siteOf } from "./site.ts";

export async function onTypedCommand(
  { command, text }: Extract<SessionEvent, { type: "command.typed" }>,
  caller: Caller,
  site: Site | undefined,
): Promise<Reply> {
  const { arrival, cwd } = caller;
  // A broken config must not stand in the way of the commands that mend it or switch Crucible off.
  const takeTurn = async ({ root }: Site): Promise<Session | undefined> =>
    openProject(root).then(
      async (project) => startTurn(project, await joinSession(project, arrival)),
      () => undefined,
    );
  const session = site && (await takeTurn(site));
  const call = { session: session?.id, command, typed: text };
  const { conclusion, output } = await runCommand(call, { ...caller, cwd: site?.root ?? cwd });
  const toUser = conclusion?.toUser ?? output;
  if (site && conclusion?.toAgent !== undefined) {
    if (conclusion.status === "REFUSED") await noteRefusal(await openProject(site.root), arrival.id);
    return { type: "proceed", toUser: conclusion.whileHeld, toAgent: conclusion.toAgent };
  }
  // The command may have switched Crucible on, or changed the config, and that change is the user's.
  const now = site ?? (await siteOf(nodeDisk, { cwd, startedIn: cwd }, process.env.CRUCIBLE_DISABLE));
  if (now && !conclusion) await takeTurn(now);
  return { type: "finish", toUser: toUser || "Done." };
}
