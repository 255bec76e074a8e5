import { assertEvent, assign, setup } from "xstate";
import type { Panel } from "../schemas/verdict.ts";
import { seatGuards } from "../seats.ts";
import type { StateMeta } from "../workflow.ts";
import {
  diffIsClean,
  keepsFrozenContract,
  mayCorrectPlan,
  needsExecution,
  panelPasses,
  planIsApproved,
  unmetConditions,
} from "./conditions.ts";
import { baselineFaults, failingProbes, validationGaps } from "./failures.ts";
import { hasEnoughSeats, hasOneJudge, needsNoSeat } from "./final-seats.ts";
import {
  checksFaults,
  failuresOf,
  judgeMayAskForChecks,
  keepsFailing,
  projectChecksMayPass,
  proverMustSeeChecks,
} from "../prove/conditions.ts";
import { type ForgeContext, record } from "./context.ts";
import type { ForgeEvent } from "./events.ts";
import type { Refusal } from "./records.ts";
import {
  checksRefusal,
  criteriaRefusal,
  diffRefusal,
  discoveryRefusal,
  panelRefusal,
  planRefusal,
} from "./refusals.ts";

interface Moment {
  context: ForgeContext;
  event: ForgeEvent;
}

/** XState asks a guard before it runs the actions, so this shows it the context with the event already recorded. */
function once(holds: (context: ForgeContext) => boolean): (moment: Moment) => boolean {
  return ({ context, event }) => holds(record(context, event));
}

function refusing(reason: (context: ForgeContext) => Refusal): (moment: Moment) => Partial<ForgeContext> {
  return ({ context }) => ({ refusal: reason(context) });
}

export const forgeSetup = setup({
  types: { context: {} as ForgeContext, events: {} as ForgeEvent, meta: {} as StateMeta<ForgeContext> },
  guards: {
    isKind: ({ event }, kind: string) => event.type === "run.started" && event.kind === kind,
    discoveryIsInherited: ({ context }) => context.inherited.notes !== undefined,
    discoveryIsWhole: ({ context }) => context.discoveryGaps.length === 0,
    mayCorrectPlan: once(mayCorrectPlan),
    hasCorrectionsLeft: ({ context }) => mayCorrectPlan(context),
    hasPlanFile: ({ context }) => context.settings.options.planFile !== undefined,
    proverMustSeeChecks: ({ context }) => proverMustSeeChecks(context),
    keptFrozenContract: ({ context }) => keepsFrozenContract(context),
    keepsFrozenContract: once(keepsFrozenContract),
    baselineHolds: once((context) => baselineFaults(context).length === 0),
    planIsApproved: once(planIsApproved),
    workIsDone: ({ context }) => !needsExecution(context),
    diffIsClean: once(diffIsClean),
    hasEnoughSeats: ({ context }) => hasEnoughSeats(context),
    needsNoSeat: ({ context }) => needsNoSeat(context),
    hasOneJudge: ({ context }) => hasOneJudge(context),
    judgeMayAskForChecks: ({ context }) => judgeMayAskForChecks(context),
    keepsFailing: once(keepsFailing),
    projectChecksMayPass: once(projectChecksMayPass),
    criteriaPass: once((context) => validationGaps(context).length === 0),
    probesPass: once((context) => failingProbes(context).length === 0),
    ...seatGuards,
    scriptsAreDue: ({ context }) => context.scriptsDue !== undefined,
    panelPasses: ({ context, event }, panel: Panel) => panelPasses(record(context, event), panel),
    everyConditionHolds: ({ context }) => unmetConditions(context).length === 0,
  },
  actions: {
    record: assign(({ context, event }) => record(context, event)),
    noteBaselineFaults: assign(({ context }) => ({ correction: { faults: baselineFaults(context) } })),
    noteFailures: assign(({ context }) => ({
      proverRequest: { cause: "failure" as const, gaps: failuresOf(context), drafts: context.drafts },
      uncountedDrafts: context.drafts,
    })),
    noteFailingChecks: assign(({ context }) => ({
      correction: { faults: checksFaults(context) },
      proverSawChecks: true,
      uncountedDrafts: context.drafts,
    })),
    refuseDiscovery: assign(refusing(discoveryRefusal)),
    refusePlan: assign(refusing(planRefusal)),
    refuseDiff: assign(refusing(diffRefusal)),
    refuseChecks: assign(refusing((context) => checksRefusal({ ...context, plan: undefined }))),
    refuseCriteria: assign(refusing(criteriaRefusal)),
    refusePanel: assign(({ context, event }) => {
      assertEvent(event, "panel.closed");
      return { refusal: panelRefusal(context, event.panel, event.votes) };
    }),
  },
});

export type ForgeStateConfig = Parameters<typeof forgeSetup.createStateConfig>[0];
