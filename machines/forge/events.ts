import * as z from "zod";
import { lifecycleEvents } from "../lifecycle.ts";
import { factsSchema } from "../schemas/facts.ts";
import { projectChecksSchema } from "../schemas/project-checks.ts";
import { probeSchema } from "../schemas/replies.ts";
import { seatRoleSchema } from "../schemas/roles.ts";
import { panelSchema, voteSchema } from "../schemas/verdict.ts";
import {
  baseSchema,
  controlsSchema,
  earlierResultSchema,
  gapSchema,
  inheritanceSchema,
  passSchema,
  planSchema,
  refusalSchema,
  scriptSchema,
  settingsSchema,
  sizeSchema,
} from "./records.ts";

const startedSchema = z.object({
  type: z.literal("run.started"),
  kind: z.enum(["forge", "prove"]),
  task: z.string(),
  /**
   * `forge` is a task's first attempt. `remediate` executes a repair, and `recheck` proves the tree as it is. `renew` proves
   * a completed task again on a base that holds what its proof still covers.
   */
  mode: z.enum(["forge", "remediate", "recheck", "renew"]),
  settings: settingsSchema,
  base: baseSchema,
  tree: z.string(),
  /** What was checked out, for the report. */
  head: z.object({ branch: z.string().nullable(), commit: z.string().nullable() }).optional(),
  inherited: inheritanceSchema,
});

/** Forge and prove are made of the same steps, and so take the same events. */
export const forgeEventSchema = z.discriminatedUnion("type", [
  ...lifecycleEvents,
  startedSchema,
  z.object({ type: z.literal("run.resumed"), settings: settingsSchema, controls: controlsSchema, tree: z.string() }),
  z.object({ type: z.literal("repository.inventoried"), note: z.string() }),
  z.object({ type: z.literal("codebase.analysed"), note: z.string().optional() }),
  z.object({ type: z.literal("documentation.researched"), note: z.string(), unresolved: z.array(gapSchema) }),
  z.object({ type: z.literal("skills.ranked"), note: z.string(), found: z.int(), required: z.int() }),
  /** A prover's plan comes with its probes. */
  z.object({ type: z.literal("plan.drafted"), plan: planSchema, probes: z.array(probeSchema).optional() }),
  z.object({ type: z.literal("plan.rejected"), path: z.string(), faults: z.array(z.string()) }),
  z.object({ type: z.literal("plan.shelved"), folder: z.string() }),
  z.object({ type: z.literal("review.carriedOver"), baseline: passSchema }),
  z.object({ type: z.literal("consent.given") }),
  z.object({ type: z.literal("baseline.ran"), pass: passSchema }),
  z.object({ type: z.literal("work.started"), controls: controlsSchema }),
  z.object({ type: z.literal("work.finished"), handover: z.string().optional() }),
  z.object({
    type: z.literal("diff.scanned"),
    tree: z.string(),
    changedFiles: z.int(),
    breaches: z.array(gapSchema),
    size: sizeSchema,
  }),
  /** A prove scans before it has a plan, and again for the plan's `protect` and `edits`. */
  z.object({ type: z.literal("diff.rescanned"), breaches: z.array(gapSchema) }),
  z.object({ type: z.literal("seats.filled"), settings: settingsSchema }),
  z.object({
    type: z.literal("project.checked"),
    projectChecks: projectChecksSchema,
    earlier: z.array(earlierResultSchema),
  }),
  z.object({
    type: z.literal("criteria.ran"),
    pass: passSchema,
    /** The base tree's pass, made again unless nothing can have changed since the baseline. */
    before: passSchema.optional(),
    /** The ignored files that changed during the task, if a `change` criterion now passes on both trees. */
    changedIgnored: z.array(z.string()).optional(),
    flaky: z.array(z.string()).optional(),
  }),
  z.object({ type: z.literal("probes.proposed"), probes: z.array(probeSchema) }),
  /** `before` is the base tree's pass, made only when a probe failed. */
  z.object({ type: z.literal("probes.ran"), pass: passSchema, before: passSchema.optional() }),
  z.object({ type: z.literal("evidence.indexed") }),
  z.object({ type: z.literal("panel.opened") }),
  z.object({
    type: z.literal("seat.answered"),
    panel: panelSchema,
    role: seatRoleSchema,
    sealed: z.base64(),
    hasScripts: z.boolean().optional(),
  }),
  z.object({ type: z.literal("scripts.ran"), scripts: z.array(scriptSchema) }),
  z.object({ type: z.literal("checks.requested"), request: z.string() }),
  z.object({
    type: z.literal("panel.closed"),
    panel: panelSchema,
    votes: z.array(voteSchema),
    tree: z.string(),
  }),
  z.object({ type: z.literal("refusal.raised"), refusal: refusalSchema }),
  z.object({ type: z.literal("run.refused"), facts: factsSchema.optional() }),
  z.object({ type: z.literal("run.completed"), facts: factsSchema.optional() }),
]);

export type ForgeEvent = z.infer<typeof forgeEventSchema>;
export type ForgeStart = z.infer<typeof startedSchema>;
export type AttemptKind = ForgeStart["kind"];
