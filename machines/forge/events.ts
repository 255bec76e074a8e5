import * as z from "zod";
import { lifecycleEvents, eventOf } from "../lifecycle.ts";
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

const startedSchema = eventOf("run.started", {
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
  eventOf("run.resumed", { settings: settingsSchema, controls: controlsSchema, tree: z.string() }),
  eventOf("repository.inventoried", { note: z.string() }),
  eventOf("codebase.analysed", { note: z.string().optional() }),
  eventOf("documentation.researched", { note: z.string(), unresolved: z.array(gapSchema) }),
  eventOf("skills.ranked", { note: z.string(), found: z.int(), required: z.int() }),
  /** A prover's plan comes with its probes. */
  eventOf("plan.drafted", { plan: planSchema, probes: z.array(probeSchema).optional() }),
  eventOf("plan.rejected", { path: z.string(), faults: z.array(z.string()) }),
  eventOf("plan.shelved", { folder: z.string() }),
  eventOf("review.carriedOver", { baseline: passSchema }),
  eventOf("consent.given", {}),
  eventOf("baseline.ran", { pass: passSchema }),
  eventOf("work.started", { controls: controlsSchema }),
  eventOf("work.finished", { handover: z.string().optional() }),
  eventOf("diff.scanned", { tree: z.string(), changedFiles: z.int(), breaches: z.array(gapSchema), size: sizeSchema }),
  /** A prove scans before it has a plan, and again for the plan's `protect` and `edits`. */
  eventOf("diff.rescanned", { breaches: z.array(gapSchema) }),
  eventOf("seats.filled", { settings: settingsSchema }),
  eventOf("project.checked", { projectChecks: projectChecksSchema, earlier: z.array(earlierResultSchema) }),
  eventOf("criteria.ran", {
    pass: passSchema,
    /** The base tree's pass, made again unless nothing can have changed since the baseline. */
    before: passSchema.optional(),
    /** The ignored files that changed during the task, if a `change` criterion now passes on both trees. */
    changedIgnored: z.array(z.string()).optional(),
    flaky: z.array(z.string()).optional(),
  }),
  eventOf("probes.proposed", { probes: z.array(probeSchema) }),
  /** `before` is the base tree's pass, made only when a probe failed. */
  eventOf("probes.ran", { pass: passSchema, before: passSchema.optional() }),
  eventOf("evidence.indexed", {}),
  eventOf("panel.opened", {}),
  eventOf("seat.answered", {
    panel: panelSchema,
    role: seatRoleSchema,
    sealed: z.base64(),
    hasScripts: z.boolean().optional(),
  }),
  eventOf("scripts.ran", { scripts: z.array(scriptSchema) }),
  eventOf("checks.requested", { request: z.string() }),
  eventOf("panel.closed", { panel: panelSchema, votes: z.array(voteSchema), tree: z.string() }),
  eventOf("refusal.raised", { refusal: refusalSchema }),
  eventOf("run.refused", { facts: factsSchema.optional() }),
  eventOf("run.completed", { facts: factsSchema.optional() }),
]);

export type ForgeEvent = z.infer<typeof forgeEventSchema>;
export type ForgeStart = z.infer<typeof startedSchema>;
export type AttemptKind = ForgeStart["kind"];
