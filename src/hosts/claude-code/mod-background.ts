// What the mod does after a turn, when no hook of the host's is waiting for it.
import { messageOf } from "../../errors.ts";
import type { Disk } from "../active-checkout.ts";
import { peekAt } from "../inbox.ts";
import type { SessionEvent } from "../protocol.ts";
import type { Api } from "./mod-api.ts";
import { askEngine, tellUser } from "./mod-engine.ts";

/** The checkouts whose pending proof is being seen to, and whether there has been news of each since that began. */
const attended = new Map<string, boolean>();

/** Gives the hook's process an event that the host has no hook for, and shows the user its reply. */
export async function raise($: Api, root: string, event: SessionEvent): Promise<void> {
  try {
    const payload = { hook_event_name: "SessionStart", session_id: await $.session.id(), cwd: root };
    const { reply } = await askEngine($, { payload, event });
    if ("toUser" in reply && reply.toUser) tellUser($, reply.toUser);
  } catch (error) {
    tellUser($, `Not complete. The gate could not run: ${messageOf(error)}\nTo go on: /crucible:prove`);
  }
}

/** Has the proof that is pending in this checkout carried out, if one is. */
export async function attend($: Api, disk: Disk, root: string): Promise<void> {
  const isAttended = attended.has(root);
  attended.set(root, true);
  if (isAttended) return;
  while (attended.get(root)) {
    attended.set(root, false);
    const { state } = (await peekAt(disk, root)) ?? {};
    if (state === "waiting" || state === "proving" || state === "consenting")
      await raise($, root, { type: "proof.pending" });
  }
  attended.delete(root);
}
