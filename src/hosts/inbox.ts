// The checkout's machine, for hooks that cannot afford to load it. The mod runs this too, so it uses nothing of Node's.
import type { CheckoutEvent } from "../../machines/checkout/records.ts";
import { checkoutFile, inboxFile, type StoredCheckout } from "../session/session-files.ts";
import { type Disk, readJson } from "./active-checkout.ts";

/** The stored value, unchecked and without what is in the inbox. It only tells whether the machine must be loaded. */
export function peekAt(disk: Disk, root: string): Promise<Partial<StoredCheckout> | undefined> {
  return readJson(disk, checkoutFile(root));
}

/** It takes the place of an earlier one of its type from that session. */
export function leaveEvent(
  disk: Disk,
  root: string,
  event: Pick<CheckoutEvent, "type" | "session"> & { reply?: string },
): Promise<void> {
  return disk.write(inboxFile(root, event), JSON.stringify({ ...event, at: Date.now() }));
}
