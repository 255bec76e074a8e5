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
import { checkoutFile, inboxFolder, type StoredCheckout } from "./session-files.ts";

const storedSchema = checkoutSchema.extend({ state: z.enum(Object.keys(sessionMachine.states) as CheckoutState[]) });
const sender = { session: z.string(), at: z.number() };
const inboxSchema = z.union([
  z.object({ ...sender, type: z.enum(["agent.writing", "agent.asking", "tool.ended", "turn.moved"]) }),
  z.object({ ...sender, type: z.literal("turn.ended"), reply: z.string() }),
]);

type WithoutSender<Event> = Event extends unknown ? Omit<Event, "session" | "at"> : never;
export type Happening = WithoutSender<CheckoutEvent>;

/** As it stands once the inbox is taken in. */
export function readCheckout(root: string): StoredCheckout {
  return folded(root, inboxOf(root), []);
}

/** Gives the machine these events from one session, with no other's in between, and stores what it comes to. */
export function send({ root }: { root: string }, session: string, ...happenings: Happening[]): Promise<StoredCheckout> {
  ensureStateFolder({ stateRoot: dirname(checkoutFile(root)) });
  return withLock(checkoutFile(root), () => {
    const inbox = inboxOf(root);
    const events = happenings.map((happening) => ({ ...happening, session, at: Date.now() }));
    const checkout = folded(root, inbox, events);
    writeRecord(checkoutFile(root), checkout);
    for (const { path } of inbox) rmSync(path, { force: true });
    return checkout;
  });
}

interface Letter {
  path: string;
  event: CheckoutEvent;
}

/** A file that is still being written is left for next time. */
function inboxOf(root: string): Letter[] {
  const folder = inboxFolder(root);
  return (existsSync(folder) ? readdirSync(folder) : [])
    .flatMap((name) => {
      const path = join(folder, name);
      const event = readRecord(path, inboxSchema);
      return event ? { path, event } : [];
    })
    .sort((a, b) => a.event.at - b.event.at);
}

function folded(root: string, inbox: Letter[], events: CheckoutEvent[]): StoredCheckout {
  const stored = readRecord(checkoutFile(root), storedSchema);
  let snapshot = stored
    ? sessionMachine.resolveState({ value: stored.state, context: stored })
    : initialTransition(sessionMachine)[0];
  for (const event of [...inbox.map(({ event }) => event), ...events])
    [snapshot] = transition(sessionMachine, snapshot, event);
  return { ...snapshot.context, state: snapshot.value };
}
