// The checkout's machine, for hooks that cannot afford to load it. The mod runs this too, so it uses nothing of Node's.
import type { InboxEvent } from "../session/checkout.ts";
import { checkoutFile, inboxFile, type StoredCheckout } from "../session/session-files.ts";
import { type ActiveCheckout, readJson } from "./active-checkout.ts";

/** The stored value, unchecked and without what is in the inbox. It only tells whether the machine must be loaded. */
export function peekAt({ disk, root }: ActiveCheckout): Promise<Partial<StoredCheckout> | undefined> {
  return readJson(disk, checkoutFile(root));
}

/** It takes the place of an earlier one of its type from that session. */
export function leaveEvent({ disk, root }: ActiveCheckout, event: InboxEvent): Promise<void> {
  return disk.write(inboxFile(root, event), JSON.stringify({ ...event, at: Date.now() }));
}
