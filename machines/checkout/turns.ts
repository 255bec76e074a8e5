// The sessions of a checkout, their turns, and what the user has said in them.
import type { Checkout, EventOf, Message, Session, Settings, Turn, TurnEnded } from "./records.ts";

const MOST_SESSIONS = 20;
const MOST_IN_TASK = 100;
/** Enough to hold the context of more than one session. */
const MOST_BEFORE_TASK = 18;
const NEW_TURN: Turn = { received: [], queued: [] };

export function sessionOf({ sessions }: Checkout, id: string | undefined): Session | undefined {
  return sessions.find((session) => session.id === id);
}

export function withSession(checkout: Checkout, id: string, change: (session: Session) => Partial<Session>): Checkout {
  const sessions = checkout.sessions.map((session) =>
    session.id === id ? { ...session, ...change(session) } : session,
  );
  return { ...checkout, sessions };
}

function withTurn(
  checkout: Checkout,
  { session, at }: { session: string; at: number },
  change: (turn: Turn) => Partial<Turn>,
): Checkout {
  return withSession(checkout, session, ({ turn = NEW_TURN }) => ({ heardAt: at, turn: { ...turn, ...change(turn) } }));
}

/** Until such a turn ends, the files may be in any state. */
export function isAgentWriting({ sessions }: Checkout): boolean {
  return sessions.some(({ turn }) => turn?.hasWritten);
}

/** What has changed is the user's, unless an agent may be writing. */
function withSettings(checkout: Checkout, { mark, ...settings }: Settings): Checkout {
  if (!mark || (isAgentWriting(checkout) && checkout.mark)) return { ...checkout, ...settings };
  return { ...checkout, ...settings, mark: { ...mark, earlier: checkout.mark?.earlier } };
}

export function joined(checkout: Checkout, { session: id, at, record, settings }: EventOf<"session.joined">): Checkout {
  const session = { ...sessionOf(checkout, id), ...record, id, heardAt: at, hasEnded: undefined };
  const others = checkout.sessions.filter((other) => other.id !== id).sort((a, b) => b.heardAt - a.heardAt);
  const sessions = [session, ...others].slice(0, MOST_SESSIONS);
  return { ...withSettings(checkout, settings), sessions, sentBack: sessionOf(checkout, id) ? checkout.sentBack : 0 };
}

export function typed(checkout: Checkout, event: EventOf<"user.typed">): Checkout {
  const { session, at, message, turn: id, isAtEnter, settings } = event;
  const active = { ...withSettings(checkout, settings), sentBack: 0, activeAt: at };
  const heard = withSession(active, session, ({ reply }) => ({
    isInCommand: !message,
    reply: message ? undefined : reply,
  }));
  if (!message) return heard;
  const open = sessionOf(checkout, session)?.turn;
  const isQueued = isAtEnter && open !== undefined && (id === undefined || (open.id ?? id) === id);
  return withTurn(heard, event, (turn) =>
    isQueued
      ? { queued: [...turn.queued, message], queuedOn: settings.mark?.tree }
      : { ...delivered(turn, message), id, isAsking: undefined },
  );
}

export function answered(checkout: Checkout, event: EventOf<"user.answered">): Checkout {
  return withTurn(checkout, event, (turn) => delivered(turn, event.message));
}

/** The host passes queued messages on with a tool's result. */
export function toolUsed(
  checkout: Checkout,
  event: EventOf<"agent.writing" | "agent.asking" | "tool.ended">,
): Checkout {
  const { type, session } = event;
  // The hook that follows a call may be heard only after the turn's end.
  if (type === "tool.ended" && !sessionOf(checkout, session)?.turn) return checkout;
  return withTurn(checkout, event, (turn) => ({
    ...delivered(turn),
    hasWritten: turn.hasWritten || type === "agent.writing",
    isAsking: turn.isAsking || type === "agent.asking",
  }));
}

function delivered({ received, queued }: Turn, ...more: Message[]): Pick<Turn, "received" | "queued"> {
  return { received: [...received, ...queued, ...more], queued: [] };
}

export function lastNumber({ conversation }: Checkout): number {
  return conversation.at(-1)?.number ?? 0;
}

/** Adds what the session's turn has received to the conversation. Files that changed since a message show that it arrived. */
export function recorded(checkout: Checkout, id: string, tree: string | undefined, reply?: string): Checkout {
  const open = sessionOf(checkout, id)?.turn ?? NEW_TURN;
  const turn = tree !== undefined && open.queuedOn !== tree ? { ...open, ...delivered(open) } : open;
  const added = turn.received.map((message, position, all) => ({
    ...message,
    number: lastNumber(checkout) + position + 1,
    session: id,
    reply: position === all.length - 1 ? reply : undefined,
  }));
  const rest = { ...turn, received: [], from: turn.from ?? added[0]?.number };
  const emptied = withSession(checkout, id, (session) => ({ turn: session.turn && rest }));
  return { ...emptied, conversation: [...checkout.conversation, ...added] };
}

/**
 * Frozen files hold what every open turn has written so far, so their task has what those turns have received. `first` is
 * where it begins. A turn that no message began goes on from the last.
 */
export function withWriters(checkout: Checkout, own: string, tree: string): { spoken: Checkout; first: number } {
  const ids = checkout.sessions.flatMap(({ id, turn }) => (id === own || turn?.hasWritten ? id : []));
  const spoken = ids.reduce((sofar, id) => recorded(sofar, id, tree), checkout);
  const first = Math.min(lastNumber(spoken), ...ids.map((id) => sessionOf(spoken, id)?.turn?.from ?? Infinity));
  return { spoken, first };
}

/** What is still queued begins the next turn. */
export function closed(checkout: Checkout, { session, at, reply, hasShell }: TurnEnded): Checkout {
  const ended = withSession(checkout, session, ({ turn, hasShell: hadShell }) => ({
    heardAt: at,
    reply,
    hasShell: hasShell && (hadShell || turn?.hasWritten),
    turn: turn?.queued.length ? { ...NEW_TURN, received: turn.queued } : undefined,
  }));
  // The first messages say what the work is and the last how it stands, so those between are the ones to go.
  const from = Math.min(
    ...[...checkout.works, ...ended.sessions.map(({ turn }) => turn)].map((open) => open?.from ?? Infinity),
  );
  const before = checkout.conversation.filter(({ number }) => number < from).slice(-MOST_BEFORE_TASK);
  const task = checkout.conversation.filter(({ number }) => number >= from);
  const conversation = [...before, ...task.toSpliced(MOST_IN_TASK / 2, task.length - MOST_IN_TASK)];
  return { ...ended, conversation, activeAt: at };
}

/** Another session that is in the middle of a turn that writes. Its half-made edits are not for judging. */
export function anotherAtWork(checkout: Checkout, id: string): Session | undefined {
  const own = sessionOf(checkout, id)?.pid;
  return checkout.sessions.find(({ pid, turn }) => pid !== undefined && pid !== own && turn?.hasWritten);
}
