// The one stored value of a checkout, which only its machine changes.
import { existsSync, readdirSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import { initialTransition, transition } from "xstate";
import * as z from "zod";
import { type CheckoutEvent, checkoutSchema } from "../../machines/checkout/records.ts";
import { type CheckoutState, sessionMachine } from "../../machines/session.ts";
import { withLock } from "../process/lock.ts";
import { readRecord, writeRecord } from "../project/private-records.ts";
import { ensureStateFolder } from "../git/checkout.ts";
import { checkoutFile, inboxFile, inboxFolder, type StoredCheckout } from "./session-files.ts";

const storedSchema = checkoutSchema.extend({ state: z.enum(Object.keys(sessionMachine.states) as CheckoutState[]) });
const inboxEventSchema = z.union([
  z.object({ session: z.string(), type: z.enum(["agent.writing", "agent.asking", "tool.ended", "turn.moved"]) }),
  z.object({ session: z.string(), type: z.literal("turn.ended"), reply: z.string() }),
]);
const inboxSchema = inboxEventSchema.and(z.object({ at: z.number() }));

export type InboxEvent = z.infer<typeof inboxEventSchema>;
type WithoutSender<Event> = Event extends unknown ? Omit<Event, "session" | "at"> : never;
export type Happening = WithoutSender<CheckoutEvent>;

/** As it stands once the inbox is taken in. */
export function readCheckout(root: string): StoredCheckout {
  return folded(root, inboxOf(root));
}

/** Gives the machine these events from one session, with no other's in between, and stores what it comes to. */
export function send({ root }: { root: string }, session: string, ...happenings: Happening[]): Promise<StoredCheckout> {
  ensureStateFolder({ stateRoot: dirname(checkoutFile(root)) });
  return withLock(checkoutFile(root), () => {
    const inbox = inboxOf(root);
    const events = happenings.map((happening) => ({ ...happening, session, at: Date.now() }));
    const checkout = folded(root, [...inbox, ...events]);
    writeRecord(checkoutFile(root), checkout);
    for (const event of inbox) rmSync(inboxFile(root, event), { force: true });
    return checkout;
  });
}

/** A file that is still being written is left for next time. */
function inboxOf(root: string): CheckoutEvent[] {
  const folder = inboxFolder(root);
  return (existsSync(folder) ? readdirSync(folder) : [])
    .flatMap((name) => readRecord(join(folder, name), inboxSchema) ?? [])
    .sort((a, b) => a.at - b.at);
}

function folded(root: string, events: CheckoutEvent[]): StoredCheckout {
  const stored = readRecord(checkoutFile(root), storedSchema);
  let snapshot = stored
    ? sessionMachine.resolveState({ value: stored.state, context: stored })
    : initialTransition(sessionMachine)[0];
  for (const event of events) [snapshot] = transition(sessionMachine, snapshot, event);
  return { ...snapshot.context, state: snapshot.value };
}
