import { assign, setup } from "xstate";
import { interrupted, outcomes, refused, whileWorking } from "../lifecycle.ts";
import type { StateMeta, Workflow } from "../workflow.ts";
import { EMPTY_CONTEXT, type PatternContext, type PatternEvent, patternEventSchema, record } from "./context.ts";
import { jurorSeats, proposerSeats, ranking, unanswered } from "./jury.ts";
import { objections } from "./objections.ts";
import { confirmedByRound, MAX_ROUNDS, openVerifications } from "./search.ts";
import { openCandidates } from "./work.ts";

export type PatternWorkflow = Workflow<PatternContext, PatternEvent>;

/** For each step that fans out, the items that are still to do. */
export const OPEN = {
  verifications: ({ search, request }) => openVerifications(search, request.cast.verifiers),
  candidates: ({ work }) => openCandidates(work),
  proposals: ({ jury, request }) => unanswered(proposerSeats(request.cast), jury.proposals),
  ballots: ({ jury, request }) => unanswered(jurorSeats(request.cast), jury.ballots),
} satisfies Record<string, (context: PatternContext) => string[]>;

const patterns = setup({
  types: { context: {} as PatternContext, events: {} as PatternEvent, meta: {} as StateMeta<PatternContext> },
  actions: { record: assign(({ context, event }) => record(context, event)) },
  guards: {
    isOpen: ({ context, event }, list: keyof typeof OPEN) =>
      "item" in event && OPEN[list](context).some((item) => item === event.item),
    allAnswered: ({ context }, list: keyof typeof OPEN) => OPEN[list](context).length === 0,
    askingAgain: ({ context }, list: keyof typeof OPEN) => OPEN[list](context).length > 0,
    targetIsEmpty: ({ event }) => event.type === "target.captured" && event.capture.files === 0,
    roundConfirmedMore: ({ context }) => {
      const confirmed = confirmedByRound(context.search, context.request.cast.verifiers);
      return OPEN.verifications(context).length === 0 && confirmed.length < MAX_ROUNDS && confirmed.at(-1) !== 0;
    },
    isContest: ({ context }) => context.request.contest === true,
    wonUnopposed: ({ context }) => {
      const [winner, runnerUp] = ranking(context.jury, context.request.cast);
      return Boolean(winner?.scores.length) && !runnerUp;
    },
    hasObjections: ({ context, event }) => objections(record(context, event)).length > 0,
  },
});

type State = Parameters<typeof patterns.createStateConfig>[0];
type States = Record<string, State>;

export function patternWorkflow(kind: string, states: States): PatternWorkflow {
  const machine = patterns.createMachine({
    id: kind,
    context: EMPTY_CONTEXT,
    initial: "idle",
    states: {
      idle: { on: { "run.started": { target: "working", actions: "record" } } },
      working: { initial: Object.keys(states)[0], on: whileWorking, states: { ...states, interrupted } },
      ...outcomes,
      ...("verify" in states && { refused }),
    },
  });
  return { kind, machine, events: patternEventSchema };
}

/** Find, verify and report, numbered from `first`. With `untilDry`, a round that confirms something is followed by another. */
export function searchStates(first: number, { untilDry = false, refusal = "a finding is confirmed" } = {}): States {
  const phase = (offset: number): string => String(first + offset);
  const beginAgain = { "target.changed": { target: "capture", actions: "record" } } as const;
  return {
    capture: {
      meta: { phase: phase(0), title: "Target", step: "capture", artifacts: ["reviews/<run>/change.patch"] },
      on: {
        "target.captured": [
          { guard: "targetIsEmpty", target: "report", actions: "record" },
          { target: "find", actions: "record" },
        ],
      },
    },
    find: {
      meta: { phase: phase(1), title: "Find", step: "find", role: "finder" },
      on: { "findings.reported": { target: "verify", actions: "record" }, ...beginAgain },
    },
    verify: {
      meta: { phase: phase(2), title: "Verify", step: "verify", role: "verifier", items: OPEN.verifications },
      on: {
        "finding.judged": { guard: { type: "isOpen", params: "verifications" }, actions: "record" },
        ...beginAgain,
      },
      always: [
        ...(untilDry ? [{ guard: "roundConfirmedMore", target: "find" } as const] : []),
        { guard: { type: "allAnswered", params: "verifications" }, target: "report" },
      ],
    },
    report: {
      meta: {
        phase: phase(3),
        title: "Report",
        step: "conclude",
        artifacts: ["reviews/<run>/report.md", "reviews/<run>/report.json", "reviews/<run>/findings.sarif"],
        refusal,
      },
      on: {
        "run.concluded": [
          { guard: "hasObjections", target: "#refused", actions: "record" },
          { target: "#complete", actions: "record" },
        ],
        ...beginAgain,
      },
    },
  };
}
