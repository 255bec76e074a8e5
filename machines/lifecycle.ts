import * as z from "zod";

const haltSchema = z.object({
  reasons: z.array(z.string()),
  /** The exact command that carries on. */
  next: z.string(),
  /** The fingerprint when the run halted, where it could be taken. */
  tree: z.string().optional(),
  /** When it waits for consent: the hashes of the commands that its reasons show. */
  consent: z.array(z.string()).optional(),
});

export type Halt = z.infer<typeof haltSchema>;

export function eventOf<Type extends string, Shape extends z.ZodRawShape>(
  type: Type,
  shape: Shape,
): z.ZodObject<{ type: z.ZodLiteral<Type> } & Shape> {
  return z.object({ type: z.literal(type), ...shape });
}

/** The events that every workflow takes. Each adds its own `run.started` and `run.resumed`. */
export const lifecycleEvents = [
  eventOf("run.halted", { halt: haltSchema }),
  eventOf("run.abandoned", { reason: z.string() }),
  /** `final` when asking once more could not help. */
  eventOf("agent.noData", { role: z.string(), problem: z.string(), final: z.boolean() }),
] as const;

export type LifecycleEvent = z.infer<(typeof lifecycleEvents)[number]>;

/** Transitions for a workflow's `working` state, which must hold `interrupted`. The machine supplies `record`. */
export const whileWorking = {
  "agent.noData": { actions: "record" },
  "run.resumed": { actions: "record" },
  "run.halted": { target: "halted", actions: "record" },
  "run.abandoned": { target: "abandoned" },
} as const;

/** Records an event, and goes to one of two states. */
export const fork = <Guard extends string>(guard: Guard, ifSo: string, otherwise: string) =>
  [
    { guard, target: ifSo, actions: "record" },
    { target: otherwise, actions: "record" },
  ] as const;

export const interrupted = { type: "history", history: "deep" } as const;

/** The states beside `idle` and `working`. */
export const outcomes = {
  halted: {
    meta: { title: "Halted" },
    on: {
      "run.resumed": { target: "working.interrupted", actions: "record" },
      "run.abandoned": { target: "abandoned" },
    },
  },
  complete: { id: "complete", type: "final", meta: { title: "Complete" } },
  abandoned: { type: "final", meta: { title: "Abandoned" } },
} as const;

export const refused = { id: "refused", type: "final", meta: { title: "Refused" } } as const;
