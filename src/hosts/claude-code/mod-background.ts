// What the mod does after a turn, when no hook of the host's is waiting for it.
import { messageOf } from "../../errors.ts";
import { type ActiveCheckout, peekAt } from "../active-checkout.ts";
import type { SessionEvent } from "../protocol.ts";
import type { Api } from "./mod-api.ts";
import { raise, tellUser } from "./mod-engine.ts";

/** The last look at each checkout. Looks take turns, so that one process at most sees to its proof. */
const looks = new Map<string, Promise<void>>();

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
export function attend($: Api, checkout: ActiveCheckout): void {
  const { root } = checkout;
  const look = async (): Promise<void> => {
    const { state } = (await peekAt(checkout)) ?? {};
    if (state === "waiting" || state === "proving" || state === "consenting")
      await raiseAndTell($, root, { type: "proof.pending" });
  };
  looks.set(root, Promise.allSettled([looks.get(root)]).then(look));
}
