import { produce } from "immer";
import { assertEvent, assign, setup } from "xstate";
import type { Panel } from "../schemas/verdict.ts";
import { tallyHolds } from "../tallies.ts";
import type { StateMeta } from "../workflow.ts";
import {
  baselineFaults,
  diffIsClean,
  failingCriteria,
  failingProbes,
  keepsFrozenContract,
  mayCorrectPlan,
  needsExecution,
  planIsApproved,
  unmetConditions,
} from "./conditions.ts";
import { type ForgeContext, record } from "./context.ts";
import type { ForgeEvent } from "./events.ts";
import type { Refusal } from "./records.ts";
import {
  criteriaRefusal,
  diffRefusal,
  discoveryRefusal,
  panelRefusal,
  planRefusal,
  voidPanelRefusal,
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
    discoveryIsInherited: once(({ inherited }) => inherited.notes !== undefined),
    discoveryIsWhole: ({ context }) => context.discoveryGaps.length === 0,
    mayCorrectPlan: once(mayCorrectPlan),
    keepsFrozenContract: once(keepsFrozenContract),
    baselineHolds: once((context) => baselineFaults(context).length === 0),
    planIsApproved: once(planIsApproved),
    workIsDone: ({ context }) => !needsExecution(context),
    diffIsClean: once(diffIsClean),
    criteriaPass: once((context) => failingCriteria(context).length === 0),
    probesPass: once((context) => failingProbes(context).length === 0),
    isSeat: ({ event }, role: string) => event.type === "seat.answered" && event.role === role,
    tallyHolds: ({ context, event }, panel: Panel) => tallyHolds(panel, record(context, event).votes[panel]),
    everyConditionHolds: ({ context }) => unmetConditions(context).length === 0,
  },
  actions: {
    record: assign(({ context, event }) => record(context, event)),
    noteBaselineFaults: assign(({ context }) =>
      produce(context, (draft: ForgeContext) => {
        draft.correction = { faults: baselineFaults(context) };
      }),
    ),
    refuseDiscovery: assign(refusing(discoveryRefusal)),
    refusePlan: assign(refusing(planRefusal)),
    refuseDiff: assign(refusing(diffRefusal)),
    refuseCriteria: assign(refusing(criteriaRefusal)),
    refusePanel: assign(({ context, event }) => {
      assertEvent(event, "panel.closed");
      const { panel, votes, tree, changed } = event;
      return {
        refusal: tree === context.tree ? panelRefusal(context, panel, votes) : voidPanelRefusal(panel, changed),
      };
    }),
  },
});

export type ForgeState = Parameters<typeof forgeSetup.createStateConfig>[0];
