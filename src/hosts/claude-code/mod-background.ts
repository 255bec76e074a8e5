// What the mod does after a turn, when no hook of the host's is waiting for it.
import { messageOf } from "../../errors.ts";
import type { ActiveCheckout } from "../active-checkout.ts";
import { peekAt } from "../inbox.ts";
import type { SessionEvent } from "../protocol.ts";
import type { Api } from "./mod-api.ts";
import { raise, tellUser } from "./mod-engine.ts";

/** The checkouts whose pending proof is being seen to, and whether there has been news of each since that began. */
const attended = new Map<string, boolean>();

/** No hook is there to return the reply to, so the user is shown it. */
export async function raiseAndTell($: Api, root: string, event: SessionEvent): Promise<void> {
  try {
    const reply = await raise($, root, event);
    if ("toUser" in reply && reply.toUser) tellUser($, reply.toUser);
  } catch (error) {
    tellUser($, `Not complete. The gate could not run: ${messageOf(error)}\nTo go on: /crucible:prove`);
  }
}

/** Has the proof that is pending in this checkout carried out, if one is. */
export async function attend($: Api, checkout: ActiveCheckout): Promise<void> {
  const { root } = checkout;
  const isAttended = attended.has(root);
  attended.set(root, true);
  if (isAttended) return;
  while (attended.get(root)) {
    attended.set(root, false);
    const { state } = (await peekAt(checkout)) ?? {};
    if (state === "waiting" || state === "proving" || state === "consenting")
      await raiseAndTell($, root, { type: "proof.pending" });
  }
  attended.delete(root);
}
