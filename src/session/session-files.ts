// Where a checkout's state is kept. The tool hook and the mod use this too, so it uses nothing of Node's.
import type { Checkout, CheckoutEvent } from "../../machines/checkout/records.ts";
import type { CheckoutState } from "../../machines/session.ts";

export interface StoredCheckout extends Checkout {
  state: CheckoutState;
}

/** The host's ids become file names. */
function fileName(id: string): string {
  return id.replace(/[^\w-]/g, "_").slice(0, 128);
}

/** Pruning keeps the trees that a `.json` file here names. */
export function checkoutFile(root: string): string {
  return `${root}/.crucible/state/checkout.json`;
}

/** A hook that cannot afford to load the machine leaves its event here, for the next process that does. */
export function inboxFolder(root: string): string {
  return `${root}/.crucible/state/inbox`;
}

export function inboxFile(root: string, { session, type }: Pick<CheckoutEvent, "session" | "type">): string {
  return `${inboxFolder(root)}/${fileName(session)}.${type}`;
}

export function receiptsFolder(root: string, evidenceDir: string): string {
  return `${root}/${evidenceDir}/session-receipts`;
}

/** One file for each session and each tool call, so that writing one costs the same however many there are. */
export function receiptFile(root: string, evidenceDir: string, id: string): string {
  return `${receiptsFolder(root, evidenceDir)}/${fileName(id)}.json`;
}
