import { assign, setup } from "xstate";
import { fork, interrupted, outcomes, refused, whileWorking } from "../lifecycle.ts";
import type { StateMeta, Workflow } from "../workflow.ts";
import { EMPTY_CONTEXT, type PatternContext, type PatternEvent, patternEventSchema, record } from "./context.ts";
import { jurorSeats, proposerSeats, ranking } from "./jury.ts";
import { lastRoundConfirmedMore, objections } from "./objections.ts";
import { MAX_ROUNDS, openVerifications } from "./search.ts";
import { CANDIDATES } from "./work.ts";

type PatternWorkflow = Workflow<PatternContext, PatternEvent>;

/** For each step that fans out, the items that are still to do. */
const OPEN = {
  verifications: ({ search, request }) => openVerifications(search, request.cast.verifiers),
  candidates: ({ work }) => CANDIDATES.filter((name) => !work.candidates[name]),
  proposals: ({ jury, request }) => proposerSeats(request.cast).flatMap(({ id }) => (jury.proposals[id] ? [] : id)),
  ballots: ({ jury, request }) => jurorSeats(request.cast).flatMap(({ id }) => (jury.ballots[id] ? [] : id)),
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
    roundConfirmedMore: ({ context }) =>
      OPEN.verifications(context).length === 0 &&
      context.search.rounds.length < MAX_ROUNDS &&
      lastRoundConfirmedMore(context),
    isContest: ({ context }) => context.request.contest === true,
    wonUnopposed: ({ context }) => {
      const [winner, runnerUp] = ranking(context.jury, context.request.cast);
      return Boolean(winner?.scores.length) && !runnerUp;
    },
    hasObjections: ({ context, event }) => objections(record(context, event)).length > 0,
  },
});

type States = Record<string, Parameters<typeof patterns.createStateConfig>[0]>;

function patternWorkflow(kind: string, states: States): PatternWorkflow {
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

const REPORT = {
  title: "Report",
  step: "conclude",
  artifacts: ["reviews/<run>/report.md", "reviews/<run>/report.json"],
};

/** Find, verify and report, numbered from `first`. With `untilDry`, a round that confirms something is followed by another. */
function searchStates(first: number, { untilDry = false, refusal = "a finding is confirmed" } = {}): States {
  const phase = (offset: number): string => String(first + offset);
  const beginAgain = { "target.changed": { target: "capture", actions: "record" } } as const;
  return {
    capture: {
      meta: { phase: phase(0), title: "Target", step: "capture", artifacts: ["reviews/<run>/change.patch"] },
      on: { "target.captured": fork("targetIsEmpty", "report", "find") },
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
      meta: { ...REPORT, phase: phase(3), artifacts: [...REPORT.artifacts, "reviews/<run>/findings.sarif"], refusal },
      on: { "run.concluded": fork("hasObjections", "#refused", "#complete"), ...beginAgain },
    },
  };
}

/** Also runs `ship`, which has more objections. */
export const review = patternWorkflow(
  "review",
  searchStates(1, {
    refusal: "a finding is confirmed; for ship, also a major one that nobody refuted, or work that is not proven",
  }),
);

export const audit = patternWorkflow("audit", searchStates(1, { untilDry: true }));

export const build = patternWorkflow("build", {
  skills: {
    meta: { phase: "1", title: "Skills", step: "chooseSkills", role: "skill-selector" },
    on: { "skills.chosen": fork("isContest", "compete", "implement") },
  },
  implement: {
    meta: { phase: "2", title: "Implement", step: "implement", role: "implementer" },
    on: { "task.implemented": { target: "capture", actions: "record" } },
  },
  compete: {
    meta: {
      phase: "2a",
      title: "Implement twice",
      step: "compete",
      role: "implementer",
      items: OPEN.candidates,
      artifacts: ["reviews/<run>/candidate-A.patch", "reviews/<run>/candidate-B.patch"],
    },
    on: { "candidate.finished": { guard: { type: "isOpen", params: "candidates" }, actions: "record" } },
    always: { guard: { type: "allAnswered", params: "candidates" }, target: "judge" },
  },
  judge: {
    meta: { phase: "2b", title: "Judge", step: "judge", role: "judge" },
    on: { "winner.chosen": { target: "apply", actions: "record" } },
    always: { guard: { type: "askingAgain", params: "candidates" }, target: "compete" },
  },
  apply: {
    meta: { phase: "2c", title: "Apply the winner", step: "apply" },
    on: { "winner.applied": { target: "capture", actions: "record" } },
  },
  ...searchStates(3, { refusal: "nothing changed, the task is not done, or a finding is confirmed" }),
});

export const bench = patternWorkflow("bench", {
  propose: {
    meta: { phase: "1", title: "Propose", step: "propose", role: "proposer", items: OPEN.proposals },
    on: { "proposal.made": { guard: { type: "isOpen", params: "proposals" }, actions: "record" } },
    always: { guard: { type: "allAnswered", params: "proposals" }, target: "score" },
  },
  score: {
    meta: { phase: "2", title: "Score", step: "score", role: "juror", items: OPEN.ballots },
    on: { "proposals.scored": { guard: { type: "isOpen", params: "ballots" }, actions: "record" } },
    always: [
      { guard: { type: "askingAgain", params: "proposals" }, target: "propose" },
      { guard: { type: "allAnswered", params: "ballots" }, target: "synthesise" },
    ],
  },
  synthesise: {
    meta: { phase: "3", title: "Improve the winner", step: "synthesise", role: "synthesiser" },
    on: { "winner.improved": { target: "report", actions: "record" } },
    always: [
      { guard: { type: "askingAgain", params: "ballots" }, target: "score" },
      { guard: "wonUnopposed", target: "report" },
    ],
  },
  report: {
    meta: { ...REPORT, phase: "4" },
    on: { "run.concluded": { target: "#complete", actions: "record" } },
  },
});

export const PATTERNS: PatternWorkflow[] = [review, audit, build, bench];
