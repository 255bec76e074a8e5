// How a checkout's unproven work grows, and what a proof does to it.
import type { Checkout, EventOf, Frozen, TurnEnded, Work } from "./records.ts";
import { anotherAtWork, closed, lastNumber, recorded, sessionOf, withSession, withWriters } from "./turns.ts";

const MOST_PROVED = 10;

function hasChanged(files: Frozen | undefined): boolean {
  return files !== undefined && files.base.tree !== files.mark.tree;
}

/** Whether the files as this turn left them are the ones to prove. A turn that changes nothing starts no proof. */
export function takesUpWork(checkout: Checkout, { session, files, isHeld }: TurnEnded): boolean {
  if (!files || isHeld) return false;
  const last = checkout.works.at(-1);
  const hasPart = last?.session === session || sessionOf(checkout, session)?.turn?.hasWritten === true;
  return hasChanged(files) || (last?.due === "afterTurn" && !last.isAside && hasPart);
}

export function turnEnded(checkout: Checkout, event: TurnEnded): Checkout {
  const { session, at, files, reply, isHeld } = event;
  // A write that was noted too late for this turn's end is for the next to look at.
  if (!files && sessionOf(checkout, session)?.turn?.hasWritten) return checkout;
  const heard = recorded(checkout, session, files?.mark.tree, hasChanged(files) ? undefined : reply);
  if (!files || isHeld) return closed(heard, event);
  if (!takesUpWork(checkout, event)) return closed({ ...heard, mark: files.mark }, event);
  const { spoken, first } = withWriters(heard, session, files.mark.tree);
  const works = withFiles(spoken, files, { session, at, from: first }, (work) => dueAfter(checkout, event, work));
  return closed({ ...spoken, works, mark: files.mark }, event);
}

function dueAfter(checkout: Checkout, { session: id, enforce, isInterrupted }: TurnEnded, work: Work): Work["due"] {
  const { isPaused, isInteractive, turn } = sessionOf(checkout, id) ?? {};
  const isPutOff = isPaused || enforce === "push" || (enforce === "runs" && !work.forge?.isOpen);
  if (isPutOff && !work.isOrdered) return "onRequest";
  const isHalfMade = !work.forge?.isOpen && anotherAtWork(checkout, id) !== undefined;
  return isInterrupted || isHalfMade || (turn?.isAsking && isInteractive) ? "afterTurn" : "soon";
}

/** The files join the last work, unless that is being proved or lies aside. Work that they undo is dropped. */
function withFiles(
  { works, proof, mark }: Checkout,
  files: Frozen,
  { session, at, from }: { session: string; at: number; from: number },
  dueOf: (work: Work) => Work["due"],
): Work[] {
  const { tree } = files.mark;
  const baseOf = (work: Work): Work["base"] => files.bases[work.since] ?? work.base;
  const isDone = (work: Work): boolean => !work.forge?.isOpen && (files.isProved || baseOf(work).tree === tree);
  const undone = works.findIndex((work) => !work.isAside && isDone(work));
  if (undone >= 0) return works.slice(0, undone);

  const last = works.at(-1);
  const grows = last !== undefined && !last.isAside && last.since !== proof?.work;
  if (!grows && files.isProved) return works;
  const earlier = grows ? works.slice(0, -1) : works;
  const before = earlier.at(-1);
  const work: Work = {
    ...(grows
      ? {
          ...last,
          base: baseOf(last),
          from: Math.min(last.from, from),
          forge: last.session === session ? last.forge : undefined,
        }
      : { since: Math.max(at, (last?.since ?? 0) + 1), mark: mark ?? files.mark, base: files.base, from, due: "soon" }),
    session,
    isAdopted: undefined,
    consent: undefined,
    tree,
    head: files.head,
    frozenAt: at,
    wholeBase: before && baseOf(before),
  };
  return [...earlier, { ...work, due: dueOf(work) }];
}

/** There is work afterwards even if nothing has changed, since a request may bring its own task and base. */
export function requested(checkout: Checkout, event: EventOf<"proof.requested">): Checkout {
  const { session, at, files, stated, endsPause } = event;
  const { spoken, first } = withWriters(checkout, session, files.mark.tree);
  const statement = stated ? [{ text: stated, isStated: true, number: lastNumber(spoken) + 1, session }] : [];
  const heard = { ...spoken, conversation: [...spoken.conversation, ...statement] };
  const from = hasChanged(files) ? first : lastNumber(heard) + 1;
  const freeze = (works: Work[], present: Frozen): Work | undefined =>
    withFiles({ ...heard, works }, { ...present, isProved: false }, { session, at, from }, () => "soon").at(-1);
  const here = checkout.works.filter(({ isAside }) => !isAside);
  const work = freeze(here.slice(0, 1), files) ?? freeze([], { ...files, base: files.mark });
  const works = work ? [{ ...work, from: statement[0]?.number ?? work.from }] : [];
  const resumed = endsPause ? withSession(heard, session, () => ({ isPaused: undefined })) : heard;
  return { ...resumed, works, mark: files.mark };
}

export function started(checkout: Checkout, { pid }: EventOf<"proof.started">): Checkout {
  const [work] = checkout.works;
  return { ...checkout, proof: work && { work: work.since, pid, upTo: lastNumber(checkout) } };
}

/** Whether nothing of the first work is left to prove here. */
export function endsWork({ works: [work] }: Checkout, { outcome, learned }: EventOf<"proof.ended">): boolean {
  if (outcome === "complete" || outcome === "nothing" || work?.isAside) return true;
  const { mark, tree, forge } = { ...work, ...learned };
  return mark?.tree === tree && !forge?.isOpen;
}

export function ended(checkout: Checkout, event: EventOf<"proof.ended">): Checkout {
  const { works, proof, proved, mark } = checkout;
  const [first, ...later] = works;
  const over = { ...checkout, proof: undefined };
  if (!first) return over;
  if (event.outcome === "complete") {
    const all = [...proved, { base: first.base.tree, tree: first.tree }].slice(-MOST_PROVED);
    return { ...over, works: later, proved: all, mark: event.isAgents ? first.mark : mark };
  }
  if (endsWork(checkout, event)) return { ...over, works: later };
  const hadRun = event.learned !== undefined || event.outcome === "interrupted";
  const work = { ...first, ...event.learned, judgedUpTo: hadRun ? proof?.upTo : first.judgedUpTo };
  return { ...over, works: takenIn([work, ...later]) };
}

/** The first work got no COMPLETE, so it and what was built on it are proved together. */
export function takenIn(works: Work[]): Work[] {
  const [first, next, ...rest] = works;
  if (!first || !next || first.isAside) return works;
  const { session, tree, head, frozenAt, due, isAside, isAdopted, wholeBase: base = first.base } = next;
  const from = Math.min(first.from, next.from);
  return [
    { ...first, session, tree, head, frozenAt, due, isAside, isAdopted, base, from, consent: undefined },
    ...rest,
  ];
}

/** Work that lies aside is still proved if its proof is due. Otherwise it is dropped, and is new work if it comes back. */
export function seen(checkout: Checkout, { places }: EventOf<"files.seen">, isDue: boolean): Checkout {
  const works = checkout.works.flatMap((work) => {
    const place = places[work.since];
    if (place === "undone" || (place === "aside" && !isDue)) return [];
    return place ? { ...work, isAside: place === "aside" } : work;
  });
  return { ...checkout, works };
}

export function adopted(checkout: Checkout, event: EventOf<"work.adopted">): Checkout {
  const { session, enforce, isSuccessor } = event;
  const { isPaused } = sessionOf(checkout, session) ?? {};
  const due = enforce !== "changes" || isPaused ? "onRequest" : anotherAtWork(checkout, session) ? "afterTurn" : "soon";
  const works = checkout.works.map((work): Work => {
    if (!event.works.includes(work.since)) return work;
    // A forge is carried out by the conversation that was given its plan, or by whoever resumes it.
    if (work.forge?.isOpen) return isSuccessor ? { ...work, session } : work;
    return { ...work, session, isAdopted: true, due };
  });
  return { ...checkout, works };
}

export function paused(checkout: Checkout, { session }: EventOf<"user.paused">): Checkout {
  const works = checkout.works.map((work): Work => ({ ...work, due: "onRequest", isOrdered: undefined }));
  return { ...withSession(checkout, session, () => ({ isPaused: true })), works, proof: undefined };
}
