// A checkout's unproven work, whichever sessions it comes from. Whether a turn waits for its proof is up to the host.
import { and, assign, not, setup, type SnapshotFrom, stateIn } from "xstate";
import type { Checkout, CheckoutEvent, EventOf, ProofEnd, Work } from "./checkout/records.ts";
import * as turns from "./checkout/turns.ts";
import * as works from "./checkout/works.ts";
import type { StateMeta } from "./workflow.ts";

export const MOST_WAKES = 3;
export const QUIET_MS = 15_000;
export const LONGEST_WAIT_MS = 5 * 60_000;

/** When the first work's proof starts, if no turn waits for it. */
export function startsAt({ activeAt, works: [work] }: Checkout): number {
  return Math.min(activeAt + QUIET_MS, (work?.since ?? Infinity) + LONGEST_WAIT_MS);
}

function recorded(checkout: Checkout, event: CheckoutEvent): Checkout {
  switch (event.type) {
    case "session.joined":
      return turns.joined(checkout, event);
    case "session.ended":
      return turns.withSession(checkout, event.session, () => ({ hasEnded: true }));
    case "user.typed":
      return turns.typed(checkout, event);
    case "command.ended":
      return turns.withSession(checkout, event.session, () => ({ isInCommand: undefined }));
    case "user.answered":
      return turns.answered(checkout, event);
    case "agent.writing":
    case "agent.asking":
    case "tool.ended":
      return turns.toolUsed(checkout, event);
    case "user.paused":
      return works.paused(checkout, event);
    case "turn.ended":
      return works.turnEnded(checkout, event);
    case "turn.moved":
      return turns.withSession(checkout, event.session, ({ turn }) => ({ turn: turn?.hasWritten ? turn : undefined }));
    case "work.adopted":
      return works.adopted(checkout, event);
    case "files.seen":
      return works.seen(checkout, event, false);
    case "proof.requested":
      return works.requested(checkout, event);
    case "proof.started":
      return works.started(checkout, event);
    case "proof.ended":
      return works.ended(checkout, event);
    case "agent.woken":
    case "gate.failed":
      return { ...checkout, sentBack: checkout.sentBack + 1 };
    case "work.closed": {
      const open = checkout.works.filter(({ since }) => !event.works.includes(since));
      return { ...checkout, works: open, mark: event.mark ?? checkout.mark };
    }
    case "config.seen":
      return { ...checkout, config: event.config };
    default:
      return checkout;
  }
}

interface Facts {
  context: Checkout;
  event: CheckoutEvent;
}

const first = ({ context }: Facts): Work | undefined => context.works[0];
const ownTurn = (facts: Facts): boolean =>
  facts.event.type === "turn.ended" && first(facts)?.session === facts.event.session;
const turnOf = ({ context, event }: Facts): Checkout["sessions"][number]["turn"] =>
  turns.sessionOf(context, event.session)?.turn;
const endedAs =
  (outcome: ProofEnd["outcome"]) =>
  ({ event }: Facts): boolean =>
    event.type === "proof.ended" && event.outcome === outcome;

const builder = setup({
  types: { context: {} as Checkout, events: {} as CheckoutEvent, meta: {} as StateMeta },
  actions: {
    record: assign(({ context, event }) => recorded(context, event)),
    keepAside: assign(({ context, event }) => works.seen(context, event as EventOf<"files.seen">, true)),
    awaitAnswer: assign({ works: ({ context }) => context.works.map((work) => ({ ...work, due: "afterTurn" })) }),
    forgetProof: assign({ proof: undefined, works: ({ context }) => works.takenIn(context.works) }),
  },
  guards: {
    nothingIsUnproven: (facts) => first(facts) === undefined,
    proofIsPutOff: (facts) => first(facts)?.due === "onRequest",
    workIsUnfinished: (facts) => first(facts)?.due === "afterTurn",
    turnLeavesWork: ({ context, event }) => event.type === "turn.ended" && works.takesUpWork(context, event),
    agentAsks: (facts) =>
      ownTurn(facts) &&
      turnOf(facts)?.isAsking === true &&
      turns.sessionOf(facts.context, facts.event.session)?.isInteractive === true,
    agentChangedNothing: ownTurn,
    // A turn in which the user spoke and nothing changed was about something else.
    agentSaysItIsDone: (facts) =>
      ownTurn(facts) && !turnOf(facts)?.received.length && !(facts.event as EventOf<"turn.ended">).isInterrupted,
    itsSessionHasGone: ({ context: { proof }, event }) =>
      event.type === "work.adopted" && !event.isSuccessor && event.works.includes(proof?.work ?? 0),
    proofIsUnwanted: (facts) => facts.context.proof === undefined || facts.context.proof.work !== first(facts)?.since,
    isOfAnotherProof: ({ context, event }) => event.type === "proof.ended" && event.pid !== context.proof?.pid,
    workIsSettled: ({ context, event }) => event.type === "proof.ended" && works.endsWork(context, event),
    planIsToBeCarriedOut: (facts) =>
      endedAs("executing")(facts) || (endedAs("undecided")(facts) && first(facts)?.forge?.isBriefed === true),
    laterWorkTakesItIn: ({ context }) => context.works.length > 1,
    workIsRefused: endedAs("refused"),
    consentIsNeeded: endedAs("consent"),
    runHalted: endedAs("halted"),
    proofWasInterrupted: endedAs("interrupted"),
    agentCanHelp: ({ event }) => event.type === "proof.failed" && event.isMendable,
    nobodyMayBeWoken: (facts) => facts.context.sentBack >= MOST_WAKES || first(facts)?.isAdopted === true,
  },
});

const RECORD = { actions: "record" } as const;
const SORT = { ...RECORD, target: "sorting" } as const;
const NEW_WORK = { ...SORT, guard: "turnLeavesWork" } as const;
const QUESTION = { guard: "agentAsks", target: "unfinished", actions: ["record", "awaitAnswer"] } as const;

export const sessionMachine = builder.createMachine({
  id: "session",
  context: { sessions: [], conversation: [], works: [], proved: [], sentBack: 0, activeAt: 0 },
  initial: "clean",
  // In any state the work may be undone, given up, or proved by a run of the user's.
  always: { guard: and(["nothingIsUnproven", not(stateIn("clean"))]), target: ".clean" },
  on: {
    "proof.requested": { ...RECORD, target: ".waiting" },
    // These mean something only in the states that name them.
    "proof.*": {},
    "agent.woken": {},
    "*": RECORD,
  },
  states: {
    clean: { meta: { title: "Nothing is unproven" }, on: { "turn.ended": NEW_WORK } },
    sorting: {
      meta: { title: "When is a proof due?" },
      always: [
        { guard: "proofIsPutOff", target: "postponed" },
        { guard: "workIsUnfinished", target: "unfinished" },
        { target: "waiting" },
      ],
    },
    postponed: {
      meta: { title: "Proved before a push, or on request" },
      on: { "turn.ended": NEW_WORK, "work.adopted": SORT },
    },
    unfinished: {
      meta: { title: "Proved when a later turn ends" },
      on: { "turn.ended": NEW_WORK, "work.adopted": SORT, "user.paused": SORT },
    },
    waiting: {
      meta: { title: "A proof will follow" },
      on: {
        "proof.started": { ...RECORD, target: "proving" },
        "proof.failed": [{ guard: "agentCanHelp", target: "waking" }, { target: "notComplete" }],
        "turn.ended": NEW_WORK,
        "files.seen": { actions: "keepAside", target: "sorting" },
        "work.adopted": SORT,
        "user.paused": SORT,
      },
    },
    proving: {
      meta: { title: "The proof runs, and later work waits" },
      always: { guard: "proofIsUnwanted", target: "sorting", actions: "forgetProof" },
      on: {
        "files.seen": { actions: "keepAside" },
        "work.adopted": { guard: "itsSessionHasGone", actions: ["record", "forgetProof"] },
        "proof.ended": [
          { guard: "isOfAnotherProof" },
          { ...SORT, guard: "workIsSettled" },
          { ...RECORD, guard: "planIsToBeCarriedOut", target: "executing" },
          { ...SORT, guard: "laterWorkTakesItIn" },
          { ...RECORD, guard: "workIsRefused", target: "waking" },
          { ...RECORD, guard: "consentIsNeeded", target: "consenting" },
          { ...RECORD, guard: "runHalted", target: "notComplete" },
          { ...RECORD, guard: "proofWasInterrupted", target: "interrupted" },
          SORT,
        ],
      },
    },
    waking: {
      meta: { title: "Refused: the agent is woken once it is idle" },
      always: { guard: "nobodyMayBeWoken", target: "notComplete" },
      on: {
        "agent.woken": { ...RECORD, target: "mending" },
        "refusal.passedOn": "notComplete",
        "turn.ended": NEW_WORK,
        "user.paused": SORT,
      },
    },
    mending: {
      meta: { title: "The agent mends the work" },
      on: { "turn.ended": [NEW_WORK, QUESTION, { ...RECORD, guard: "agentChangedNothing", target: "notComplete" }] },
    },
    executing: {
      meta: { title: "The agent carries a plan out" },
      on: { "turn.ended": [NEW_WORK, QUESTION, { ...SORT, guard: "agentSaysItIsDone" }] },
    },
    consenting: {
      meta: { title: "The user is asked for consent" },
      on: {
        "proof.started": { ...RECORD, target: "proving" },
        "consent.withheld": "notComplete",
        "turn.ended": NEW_WORK,
      },
    },
    interrupted: {
      meta: { title: "The proof was cut short" },
      on: { "turn.ended": NEW_WORK, "work.adopted": SORT },
    },
    notComplete: {
      meta: { title: "Not complete, and the user is told" },
      on: { "turn.ended": NEW_WORK },
    },
  },
});

export type CheckoutState = SnapshotFrom<typeof sessionMachine>["value"];
