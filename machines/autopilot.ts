import { assign, setup } from "xstate";
import * as z from "zod";
import { type Halt, interrupted, lifecycleEvents, outcomes, refused, eventOf, whileWorking } from "./lifecycle.ts";
import type { StateMeta, Workflow } from "./workflow.ts";

export const DEFAULT_MAX_ATTEMPTS = 3;

const attemptSchema = z.object({
  runId: z.string(),
  status: z.enum(["COMPLETE", "REFUSED"]),
  tree: z.string(),
  /** Identifies what the plan asked for; empty when the attempt had no valid plan. */
  plan: z.string(),
  /** False when only a person can lift the refusal. */
  remediable: z.boolean(),
});

const eventSchema = z.discriminatedUnion("type", [
  ...lifecycleEvents,
  eventOf("run.started", { maxAttempts: z.int().min(1) }),
  eventOf("run.resumed", {}),
  eventOf("attempt.finished", { attempt: attemptSchema }),
]);

export type AutopilotEvent = z.infer<typeof eventSchema>;

export interface AutopilotContext {
  maxAttempts: number;
  attempts: z.infer<typeof attemptSchema>[];
  halt?: Halt;
}

function changesBy(event: AutopilotEvent, { attempts }: AutopilotContext): Partial<AutopilotContext> {
  if (event.type === "run.started") return { maxAttempts: event.maxAttempts };
  if (event.type === "attempt.finished") return { attempts: [...attempts, event.attempt] };
  if (event.type === "run.halted") return { halt: event.halt };
  return event.type === "run.resumed" ? { halt: undefined } : {};
}

/** Why another attempt would be pointless, if it would. */
export function reasonToStop({ attempts, maxAttempts }: AutopilotContext): string | undefined {
  const [previous, last] = [attempts.at(-2), attempts.at(-1)];
  if (last?.remediable === false) return "another attempt cannot lift this refusal";
  if (last && last.tree === previous?.tree && last.plan === previous.plan) {
    return "the last attempt changed neither the code nor the plan";
  }
  return attempts.length >= maxAttempts ? `the limit of ${maxAttempts} was reached` : undefined;
}

const machine = setup({
  types: { context: {} as AutopilotContext, events: {} as AutopilotEvent, meta: {} as StateMeta },
  actions: { record: assign(({ context, event }) => changesBy(event, context)) },
  guards: {
    attemptCompleted: ({ context }) => context.attempts.at(-1)?.status === "COMPLETE",
    anotherAttemptMayHelp: ({ context }) => reasonToStop(context) === undefined,
  },
}).createMachine({
  id: "autopilot",
  context: { maxAttempts: 0, attempts: [] },
  initial: "idle",
  states: {
    idle: { on: { "run.started": { target: "working", actions: "record" } } },
    working: {
      initial: "forge",
      on: whileWorking,
      states: {
        forge: {
          meta: { phase: "1", title: "Forge", step: "attempt", artifacts: ["runs/<run>/journal.jsonl"] },
          on: { "attempt.finished": { target: "decide", actions: "record" } },
        },
        decide: {
          meta: {
            phase: "2",
            title: "Decide",
            refusal: "the attempts are spent, or the last changed neither code nor plan",
          },
          always: [
            { guard: "attemptCompleted", target: "#complete" },
            { guard: "anotherAttemptMayHelp", target: "remediate" },
            { target: "#refused" },
          ],
        },
        remediate: {
          meta: { phase: "3", title: "Remediate", step: "attempt", artifacts: ["runs/<run>/journal.jsonl"] },
          on: { "attempt.finished": { target: "decide", actions: "record" } },
        },
        interrupted,
      },
    },
    ...outcomes,
    refused,
  },
});

export const autopilot: Workflow<AutopilotContext, AutopilotEvent> = {
  kind: "autopilot",
  machine,
  events: eventSchema,
};
