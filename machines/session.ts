// What happens when an agent ends its turn. In each state, the first guard that holds decides.
import { assign, initialTransition, setup, type SnapshotFrom, transition } from "xstate";
import type { Config } from "./schemas/config.ts";
import type { RunStatus, StateMeta } from "./workflow.ts";

export const MOST_REFUSALS = 3;

/** What is known without looking at the files. */
export interface Turn {
  enforce: Config["enforce"];
  isPaused: boolean;
  /** A command that the user typed left the run in the agent's hands. */
  isOrdered: boolean;
  /** The agent ran `crucible next --ask`, and a person is there to answer. */
  isAsking: boolean;
  /** How many refusals the agent has been sent since the user last typed. */
  refusals: number;
}

export interface Survey {
  hasUnprovenWork: boolean;
  ownsUnfinishedRun: boolean;
  /** Another session or process has a run under way in this checkout. */
  isBusy: boolean;
  /** On these very files, the agent was already held or a turn already ended as not complete. */
  isRepeat: boolean;
  hasProver: boolean;
}

export interface ProofResult {
  /** EXECUTING: the agent has a plan to carry out. UNPROVED: the engine could not start. */
  status: RunStatus | "EXECUTING" | "NOTHING_TO_PROVE" | "UNPROVED";
  /** A change to the work could lift this refusal. */
  isMendable: boolean;
}

export type StopEvent =
  | { type: "turn.ended"; turn: Turn }
  | { type: "work.surveyed"; survey: Survey }
  | { type: "proof.ended"; proof: ProofResult };

interface SessionContext {
  turn?: Turn;
  survey?: Survey;
  proof?: ProofResult;
}

export const sessionMachine = setup({
  types: { context: {} as SessionContext, events: {} as StopEvent, meta: {} as StateMeta },
  actions: { record: assign(({ event }) => event) },
  guards: {
    proofIsPostponed: ({ context: { turn } }) => !turn?.isOrdered && (turn?.isPaused || turn?.enforce === "push"),
    nothingIsUnproven: ({ context }) => !context.survey?.hasUnprovenWork,
    agentAsks: ({ context }) => context.turn?.isAsking === true,
    onlyRunsAreEnforced: ({ context: { turn, survey } }) =>
      turn?.enforce === "runs" && !turn.isOrdered && !survey?.ownsUnfinishedRun,
    anotherRunIsUnderWay: ({ context }) => context.survey?.isBusy === true,
    nothingHasChanged: ({ context }) => context.survey?.isRepeat === true,
    proverIsCast: ({ context: { turn, survey } }) =>
      Boolean(survey?.hasProver || survey?.ownsUnfinishedRun || turn?.isOrdered),
    agentMayBeHeld: ({ context }) => (context.turn?.refusals ?? 0) < MOST_REFUSALS,
    completed: ({ context }) => context.proof?.status === "COMPLETE",
    nothingWasToProve: ({ context }) => context.proof?.status === "NOTHING_TO_PROVE",
    planIsToBeExecuted: ({ context }) => context.proof?.status === "EXECUTING",
    agentMayMend: ({ context: { turn, proof } }) => proof?.isMendable === true && (turn?.refusals ?? 0) < MOST_REFUSALS,
  },
}).createMachine({
  id: "session",
  context: {},
  initial: "working",
  states: {
    working: { meta: { title: "The agent works" }, on: { "turn.ended": { target: "ending", actions: "record" } } },
    ending: {
      meta: { title: "Is a proof due?" },
      always: [{ guard: "proofIsPostponed", target: "postponed" }, { target: "surveying" }],
    },
    surveying: {
      meta: { title: "Compare the files with the mark" },
      on: { "work.surveyed": { target: "surveyed", actions: "record" } },
    },
    surveyed: {
      meta: { title: "Can a proof help?" },
      always: [
        { guard: "nothingIsUnproven", target: "idle" },
        { guard: "agentAsks", target: "asking" },
        { guard: "onlyRunsAreEnforced", target: "notComplete" },
        { guard: "anotherRunIsUnderWay", target: "busy" },
        { guard: "nothingHasChanged", target: "notComplete" },
        { guard: "proverIsCast", target: "proving" },
        { guard: "agentMayBeHeld", target: "unprovable" },
        { target: "notComplete" },
      ],
    },
    proving: { meta: { title: "Prove the work" }, on: { "proof.ended": { target: "judged", actions: "record" } } },
    judged: {
      meta: { title: "Whose turn is it?" },
      always: [
        { guard: "completed", target: "complete" },
        { guard: "nothingWasToProve", target: "idle" },
        { guard: "planIsToBeExecuted", target: "executing" },
        { guard: "agentMayMend", target: "mending" },
        { target: "notComplete" },
      ],
    },
    idle: { type: "final", meta: { title: "Ends: nothing to prove" } },
    complete: { type: "final", meta: { title: "Ends: complete" } },
    postponed: { type: "final", meta: { title: "Ends: the proof comes later" } },
    asking: { type: "final", meta: { title: "Ends: the user is asked" } },
    busy: { type: "final", meta: { title: "Ends: another run is under way" } },
    notComplete: { type: "final", meta: { title: "Ends: not complete" } },
    executing: { type: "final", meta: { title: "Held: carry out the plan" } },
    mending: { type: "final", meta: { title: "Held: mend the work" } },
    unprovable: { type: "final", meta: { title: "Held: no prover is cast" } },
  },
});

type Passing = "working" | "ending" | "surveying" | "surveyed" | "proving" | "judged";
export type TurnEnding = Exclude<SnapshotFrom<typeof sessionMachine>["value"], Passing>;

/** Takes the machine through one end of a turn. Each step is carried out only if the machine comes to it. */
export async function endingOf(
  turn: Turn,
  steps: { survey: () => Promise<Survey>; prove: () => Promise<ProofResult> },
): Promise<TurnEnding> {
  let [snapshot] = initialTransition(sessionMachine);
  const send = (event: StopEvent): void => {
    [snapshot] = transition(sessionMachine, snapshot, event);
  };
  send({ type: "turn.ended", turn });
  if (snapshot.matches("surveying")) send({ type: "work.surveyed", survey: await steps.survey() });
  if (snapshot.matches("proving")) send({ type: "proof.ended", proof: await steps.prove() });
  return snapshot.value as TurnEnding;
}
