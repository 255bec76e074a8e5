// The states that forge and prove have in common.
import { assertEvent } from "xstate";
import { interrupted, outcomes, refused, whileWorking } from "../lifecycle.ts";
import type { Workflow } from "../workflow.ts";
import type { ForgeContext } from "./context.ts";
import { type AttemptKind, type ForgeEvent, forgeEventSchema } from "./events.ts";
import { forgeSetup, type ForgeStateConfig, recording, refuseFor, step } from "./setup.ts";
import type { Panel } from "../schemas/verdict.ts";
import { sittingOf } from "../seats.ts";
import { baselineFaults } from "./failures.ts";
import { diffRefusal, panelRefusal, planRefusal } from "./refusals.ts";

type States = Record<string, ForgeStateConfig>;

/** A run that works through `states`, beginning with the first, and can halt or be refused in any. A key is also an id. */
export function attempting(kind: AttemptKind, states: States): Workflow<ForgeContext, ForgeEvent> {
  const withIds = Object.entries({ ...states, refusing }).map(([id, state]) => [id, { ...state, id }] as const);
  const machine = forgeSetup.createMachine({
    id: kind,
    // The first event replaces this.
    context: {} as ForgeContext,
    initial: "idle",
    states: {
      idle: { on: { "run.started": recording([{ guard: { type: "isKind", params: kind }, target: "working" }]) } },
      working: {
        initial: Object.keys(states)[0],
        on: { ...whileWorking, "refusal.raised": recording("#refusing") },
        states: { ...Object.fromEntries(withIds), interrupted },
      },
      ...outcomes,
      refused,
    },
  });
  return { kind, machine, events: forgeEventSchema };
}

export const shelving = step({ title: "Set the draft aside", step: "shelvePlan" }, "plan.shelved", "drafting");

export function baselining(passed: string): ForgeStateConfig {
  const noteFaults = forgeSetup.assign({ correction: ({ context }) => ({ faults: baselineFaults(context) }) });
  return step({ title: "Run the criteria on the base tree", step: "runBaseline" }, "baseline.ran", [
    { guard: "baselineHolds", target: passed },
    { guard: "mayCorrectPlan", target: "#planning.shelving", actions: [noteFaults] },
    refuseFor(planRefusal, noteFaults),
  ]);
}

export function carryingOver(passed: string): ForgeStateConfig {
  const meta = { title: "Carry over what was found of the same criteria", step: "carryReviewOver" };
  return step(meta, "review.carriedOver", [{ guard: "planIsApproved", target: passed }]);
}

/** Hands the work to the executor, unless it is done already. */
export function executing(done: string): States {
  return {
    handingOver: {
      ...step({ title: "Note the settings that must not change", step: "startWork" }, "work.started", "executing"),
      always: { guard: "workIsDone", target: done },
    },
    executing: step({ title: "Make the change", step: "execute", role: "executor" }, "work.finished", done),
  };
}

/** Scans the diff, and then fills the seats that a change of its size needs. */
export function scanning(passed: string): States {
  return {
    scanning: step({ title: "Scan the diff", step: "scanDiff" }, "diff.scanned", [
      { guard: "diffIsClean", target: "seating" },
      refuseFor(diffRefusal),
    ]),
    seating: {
      meta: { title: "Fill the seats that the change needs", step: "fillSeats" },
      always: { guard: "hasEnoughSeats", target: passed },
      on: { "seats.filled": { actions: "record" } },
    },
  };
}

export const PROJECT_CHECKS = {
  title: "Run the project's checks and earlier tasks' criteria",
  step: "checkProject",
} as const;

/** The two panels of three and the gate, with which both workflows end. Each gives the numbers of these phases. */
export function deciding(...phases: [consensus: string, quorum: string, gate: string]): States {
  const consensus = {
    phase: phases[0],
    title: "Reviewer consensus",
    artifacts: ["reviewer-consensus/<run>/decision.md"],
    refusal: "any reviewer fails the work",
  };
  const quorum = {
    phase: phases[1],
    title: "Auditor quorum",
    artifacts: ["final-oracle-evidence-audit/<run>/decision.md"],
    refusal: "fewer than two approve, or a blocker is critical",
  };
  return {
    consensus: { ...panel("consensus", "#quorum"), meta: consensus },
    quorum: { ...panel("quorum", "#completion-gate"), meta: quorum },
    "completion-gate": {
      meta: {
        phase: phases[2],
        title: "Completion gate",
        step: "runGate",
        artifacts: ["completion-gate/<run>/report.json", "proofs/<run>.proof"],
        refusal: "the journal, the files or the tree do not bear the verdicts out",
      },
      on: { "run.completed": { guard: "everyConditionHolds", target: "#complete" } },
    },
  };
}

const refusing: ForgeStateConfig = {
  meta: { title: "Write the refusal", step: "writeRefusal", artifacts: ["completion-gate/<run>/REFUSAL.md"] },
  on: { "run.refused": "#refused" },
};

/** The mechanical half, the seats at once, their blockers' scripts, and the tally, which leads to `passed` or a refusal. */
export function panel(name: Panel, passed: string, whileSitting: ForgeStateConfig["on"] = {}): ForgeStateConfig {
  // A plan has no work yet for a script to run on.
  const hasScripts = name !== "plan";
  const scripts = { title: "Run the scripts that blockers carry", step: "runScripts", item: name };
  return {
    initial: "opening",
    states: {
      opening: step({ title: "Check what code can check", step: "openPanel", item: name }, "panel.opened", "sitting"),
      sitting: {
        ...sittingOf(name),
        on: whileSitting,
        onDone: hasScripts ? [{ guard: "scriptsAreDue", target: "demonstrating" }, { target: "closing" }] : "closing",
      },
      ...(hasScripts && { demonstrating: step(scripts, "scripts.ran", "sitting") }),
      closing: step({ title: "Count the votes", step: "closePanel", item: name }, "panel.closed", [
        { guard: { type: "panelPasses", params: name }, target: passed },
        refuseFor((context, event) => {
          assertEvent(event, "panel.closed");
          return panelRefusal(context, event.panel, event.votes);
        }),
      ]),
    },
  };
}
