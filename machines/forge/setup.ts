import { assign, setup } from "xstate";
import type { Panel } from "../schemas/verdict.ts";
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
import { judgeMayAskForChecks, keepsFailing, projectChecksMayPass, proverMustSeeChecks } from "../prove/conditions.ts";
import { changesBy, type ForgeContext } from "./context.ts";
import type { ForgeEvent } from "./events.ts";
import type { Refusal } from "./records.ts";

type Check<Subject, Params> = (subject: Subject, params: Params) => boolean;
type Moment = { context: ForgeContext; event: ForgeEvent };

/** XState asks a guard before it runs the actions, so this shows it the context with the event already recorded. */
function once<Params>(holds: Check<ForgeContext, Params>): Check<Moment, Params> {
  return ({ context, event }, params) => holds({ ...context, ...changesBy(event, context) }, params);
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
    scriptsAreDue: ({ context }) => context.scriptsDue !== undefined,
    panelPasses: once<Panel>(panelPasses),
    everyConditionHolds: ({ context }) => unmetConditions(context).length === 0,
  },
  actions: { record: assign(({ context, event }) => changesBy(event, context)) },
});

export type ForgeStateConfig = Parameters<typeof forgeSetup.createStateConfig>[0];

type Transition = Exclude<NonNullable<ForgeStateConfig["always"]>, string | readonly unknown[]>;
type Note = ReturnType<typeof forgeSetup.assign>;

/** A transition, with what the machine notes of its own as it takes it. */
type Way = Pick<Transition, "guard" | "target"> & { actions?: Note[] };

/** The way to a refusal. Its reason is found after whatever `first` notes. */
export function refuseFor(reason: (context: ForgeContext, event: ForgeEvent) => Refusal, ...first: Note[]): Way {
  const refuse = forgeSetup.assign(({ context, event }) => ({ refusal: reason(context, event) }));
  return { target: "#refusing", actions: [...first, refuse] };
}

/** Records the event, and takes the first of the ways whose guard holds. */
export function recording(ways: string | Way[]): Transition[] {
  if (typeof ways === "string") return [{ target: ways, actions: "record" }];
  return ways.map(({ actions = [], ...way }) => ({ ...way, actions: ["record", ...actions] }));
}

/** A state that orders a step, and waits for the one event that reports it. */
export function step(meta: StateMeta<ForgeContext>, event: ForgeEvent["type"], ways: string | Way[]): ForgeStateConfig {
  return { meta, on: { [event]: recording(ways) } };
}
