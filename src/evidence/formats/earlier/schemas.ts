// What releases 0.1 and 0.2 wrote, as far as it is still needed. Settings and events have changed since, and are frozen here.
// The records in them are stored as format 3 stores them.
import * as z from "zod";
import * as records from "../../../../machines/forge/records.ts";
import { probeSchema } from "../../../../machines/schemas/replies.ts";
import { reportSchema } from "../../../../machines/schemas/report.ts";
import { panelSchema, voteSchema } from "../../../../machines/schemas/verdict.ts";

const text = z.string();
const texts = z.array(text);
const textsByName = z.record(text, text);

const settings = z.object({
  config: z.object({
    assurance: z.enum(["mechanical", "partial", "independent", "scaled"]),
    tests: z.enum(["forbid", "run", "allow"]),
    sensitive: texts.default([]),
  }),
  cast: textsByName,
  options: z
    .object({
      agent: text,
      hostAgent: text,
      planFile: text,
      exec: text,
      quick: z.boolean(),
      consented: z.boolean(),
      planAgreed: z.boolean(),
      budgetUsd: z.number(),
      session: text,
      autopilot: z.object({ id: text, maxAttempts: z.int() }),
      trial: text,
      workIsDone: z.boolean(),
    })
    .partial(),
});

const plan = records.planSchema.extend({
  // The checks of format 1 ran with no sandbox.
  contract: records.planSchema.shape.contract.extend({ network: z.boolean().default(true) }),
});

const pass = records.passSchema.pick({ results: true, sandboxed: true, lostDependencies: true });
const gaps = z.array(records.gapSchema);
const votes = z.array(voteSchema);

export const startSchema = z.object({
  kind: z.enum(["forge", "prove"]).default("forge"),
  task: text,
  mode: z.enum(["forge", "remediate", "recheck", "renew"]),
  settings,
  base: records.baseSchema,
  tree: text,
  head: z.object({ branch: text.nullable(), commit: text.nullable() }).optional(),
  inherited: records.inheritanceSchema
    .pick({ history: true, notes: true, refusedPlan: true, probes: true, dissent: true, renews: true, spentUsd: true })
    .extend({ frozen: z.object({ plan, baseline: pass, baseTree: text.optional(), votes }).optional() }),
});

/** A key means the same in every event that has it, in every kind of run. */
export const eventSchema = z
  .object({
    settings,
    halt: z.object({ reasons: texts, next: text, tree: text.optional() }),
    tree: text,
    leftovers: textsByName,
    note: text,
    plan,
    probes: z.array(probeSchema),
    pass,
    baseline: pass,
    before: pass,
    flaky: texts,
    changedFiles: z.int(),
    breaches: gaps,
    size: records.sizeSchema,
    scripts: z.array(records.scriptSchema),
    panel: panelSchema,
    role: text,
    sealed: text,
    votes,
    refusal: records.refusalSchema,
  })
  .partial()
  .extend({ type: text });

/** Of the other kinds of run, only what says how one ended and what it was about. */
export const otherEventSchema = z.looseObject({
  type: text,
  request: z.looseObject({ task: text.optional() }).optional(),
  maxAttempts: z.int().optional(),
  attempt: z.object({ status: text, tree: text, plan: text, remediable: z.boolean() }).optional(),
  votes: votes.optional(),
  gaps: gaps.optional(),
});

export const verdictSchema = z.object({ overall: z.enum(["COMPLETE", "REFUSED"]) });

/** What an attempt's report.json concluded under the rules of its time. */
export const conclusionsSchema = reportSchema
  .pick({ refusal: true, fullPanelsBecause: true, plan_review: true, reviewer_consensus: true, oracle_quorum: true })
  .extend({
    ...verdictSchema.shape,
    passes: reportSchema.shape.passes.exactOptional(),
    projectChecks: reportSchema.shape.projectChecks.default([]),
    earlierCriteria: reportSchema.shape.earlierCriteria.default([]),
  });
