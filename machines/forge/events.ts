import * as z from "zod";
import { lifecycleEvents } from "../lifecycle.ts";
import { probeSchema } from "../schemas/replies.ts";
import { leftoversSchema } from "../schemas/results.ts";
import { seatRoleSchema } from "../schemas/roles.ts";
import { panelSchema, voteSchema } from "../schemas/verdict.ts";
import {
  baseSchema,
  controlsSchema,
  gapSchema,
  inheritanceSchema,
  passSchema,
  planSchema,
  refusalSchema,
  settingsSchema,
} from "./records.ts";

const startedSchema = z.object({
  type: z.literal("run.started"),
  task: z.string(),
  /** `remediate` plans and executes a delta; `recheck` proves the tree as it is against the frozen plan. */
  mode: z.enum(["forge", "remediate", "recheck"]),
  settings: settingsSchema,
  base: baseSchema,
  tree: z.string(),
  leftovers: leftoversSchema,
  inherited: inheritanceSchema,
});

export const forgeEventSchema = z.discriminatedUnion("type", [
  ...lifecycleEvents,
  startedSchema,
  z.object({
    type: z.literal("run.resumed"),
    settings: settingsSchema,
    controls: controlsSchema,
    tree: z.string(),
    /** With those of a pass that was interrupted, and so has no line of its own. */
    leftovers: leftoversSchema.optional(),
  }),
  z.object({ type: z.literal("repository.inventoried"), note: z.string() }),
  z.object({ type: z.literal("codebase.analysed"), note: z.string().optional() }),
  z.object({ type: z.literal("documentation.researched"), note: z.string(), unresolved: z.array(gapSchema) }),
  z.object({ type: z.literal("skills.ranked"), note: z.string(), found: z.int(), required: z.int() }),
  z.object({ type: z.literal("plan.drafted"), plan: planSchema }),
  z.object({ type: z.literal("plan.rejected"), path: z.string(), faults: z.array(z.string()) }),
  z.object({ type: z.literal("plan.shelved"), folder: z.string() }),
  z.object({ type: z.literal("review.carriedOver"), baseline: passSchema }),
  z.object({ type: z.literal("consent.given"), by: z.string() }),
  z.object({ type: z.literal("baseline.ran"), pass: passSchema, leftovers: leftoversSchema, tree: z.string() }),
  z.object({ type: z.literal("work.started"), controls: controlsSchema }),
  z.object({ type: z.literal("work.finished") }),
  z.object({
    type: z.literal("diff.scanned"),
    tree: z.string(),
    leftovers: leftoversSchema,
    changedFiles: z.int(),
    breaches: z.array(gapSchema),
  }),
  z.object({ type: z.literal("criteria.ran"), pass: passSchema, leftovers: leftoversSchema }),
  z.object({ type: z.literal("probes.proposed"), probes: z.array(probeSchema) }),
  z.object({ type: z.literal("probes.ran"), pass: passSchema, leftovers: leftoversSchema }),
  z.object({ type: z.literal("evidence.indexed") }),
  z.object({ type: z.literal("panel.opened") }),
  z.object({ type: z.literal("seat.answered"), panel: panelSchema, role: seatRoleSchema, sealed: z.base64() }),
  z.object({
    type: z.literal("panel.closed"),
    panel: panelSchema,
    votes: z.array(voteSchema),
    tree: z.string(),
    /** The files that changed while the panel sat. */
    changed: z.array(z.string()),
  }),
  z.object({ type: z.literal("refusal.raised"), refusal: refusalSchema }),
  z.object({ type: z.literal("run.refused") }),
  z.object({ type: z.literal("run.completed") }),
]);

export type ForgeEvent = z.infer<typeof forgeEventSchema>;
export type ForgeStart = z.infer<typeof startedSchema>;
