import { produce } from "immer";
import { assign, setup } from "xstate";
import * as z from "zod";
import { type Gap, gapSchema } from "./forge/records.ts";
import { fork, type Halt, interrupted, lifecycleEvents, outcomes, refused, whileWorking } from "./lifecycle.ts";
import { type Cast, castSchema, type SeatRole, seatRoleSchema } from "./schemas/roles.ts";
import { type Vote, voteSchema } from "./schemas/verdict.ts";
import { sittingOf } from "./seats.ts";
import { tallyHolds } from "./tallies.ts";
import type { StateMeta, Workflow } from "./workflow.ts";

/** Who sits, and the fingerprint of the code that they can see and must leave alone. */
const sitting = { cast: castSchema, agent: z.string().optional(), tree: z.string() };

const eventSchema = z.discriminatedUnion("type", [
  ...lifecycleEvents,
  z.object({ type: z.literal("run.started"), subject: z.string(), ...sitting }),
  z.object({ type: z.literal("run.resumed"), ...sitting }),
  z.object({ type: z.literal("evidence.checked"), gaps: z.array(gapSchema) }),
  z.object({ type: z.literal("seat.answered"), role: seatRoleSchema, sealed: z.base64() }),
  z.object({ type: z.literal("audit.decided"), votes: z.array(voteSchema), gaps: z.array(gapSchema) }),
]);

export type AuditEvent = z.infer<typeof eventSchema>;

export interface AuditContext extends z.infer<z.ZodObject<typeof sitting>> {
  /** The forge run that is audited. */
  subject: string;
  /** What code found wrong. */
  gaps: Gap[];
  sealed: Partial<Record<SeatRole, string>>;
  votes: Vote[];
  halt?: Halt;
}

export function auditApproves({ gaps, votes }: Pick<AuditContext, "gaps" | "votes">): boolean {
  return gaps.length === 0 && tallyHolds("quorum", votes);
}

function record(context: AuditContext, event: AuditEvent): AuditContext {
  return produce(context, (draft) => {
    if (event.type === "run.started") draft.subject = event.subject;
    if ("cast" in event) Object.assign(draft, { cast: event.cast, agent: event.agent, tree: event.tree });
    if ("gaps" in event) draft.gaps = event.gaps;
    if (event.type === "seat.answered") draft.sealed[event.role] = event.sealed;
    if (event.type === "audit.decided") draft.votes = event.votes;
    draft.halt = event.type === "run.halted" ? event.halt : undefined;
  });
}

const auditSetup = setup({
  types: { context: {} as AuditContext, events: {} as AuditEvent, meta: {} as StateMeta },
  actions: { record: assign(({ context, event }) => record(context, event)) },
  guards: {
    evidenceIsWhole: ({ context, event }) => record(context, event).gaps.length === 0,
    approves: ({ context, event }) => auditApproves(record(context, event)),
  },
});

const machine = auditSetup.createMachine({
  id: "evidence",
  context: { subject: "", cast: {} as Cast, tree: "", gaps: [], sealed: {}, votes: [] },
  initial: "idle",
  states: {
    idle: { on: { "run.started": { target: "working", actions: "record" } } },
    working: {
      initial: "mechanical",
      on: whileWorking,
      states: {
        mechanical: {
          meta: {
            phase: "1",
            title: "Mechanical checks",
            step: "checkEvidence",
            refusal: "the journal and the files do not add up to a completion",
          },
          on: { "evidence.checked": fork("evidenceIsWhole", "oracles", "decision") },
        },
        oracles: {
          meta: { phase: "2", title: "Oracles" },
          ...sittingOf("quorum"),
          onDone: "decision",
        },
        decision: {
          meta: {
            phase: "3",
            title: "Decision",
            step: "decide",
            artifacts: ["reviews/<run>/decision.md"],
            refusal: "fewer than two approve, or a blocker is critical",
          },
          on: { "audit.decided": fork("approves", "#complete", "#refused") },
        },
        interrupted,
      },
    },
    ...outcomes,
    refused,
  },
});

export const evidenceAudit: Workflow<AuditContext, AuditEvent> = { kind: "evidence", machine, events: eventSchema };
