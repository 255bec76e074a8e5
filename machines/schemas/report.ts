import * as z from "zod";
import { amendmentSchema, refusalSchema } from "../forge/records.ts";
import { assuranceSchema, castSchema } from "./roles.ts";
import { voteSchema } from "./verdict.ts";

const usageSchema = z.object({
  calls: z.int(),
  inputTokens: z.number(),
  outputTokens: z.number(),
  costUsd: z.number().describe("As far as the backends report it"),
  ms: z.number(),
});

const outcomeSchema = z.object({
  id: z.string(),
  claim: z.string(),
  status: z.enum(["PASS", "FAIL", "NOT_RUN", "OVERRULED"]),
  reason: z.string(),
  citations: z.array(z.string()),
});

const panelReport = z.object({ votes: z.array(voteSchema) });
const oraclesSchema = panelReport.extend({ decision: z.enum(["APPROVED", "BLOCKED", "NOT_REACHED"]) });
const reviewersSchema = panelReport.extend({ decision: z.enum(["UNANIMOUS PASS", "REFUSED", "NOT_REACHED"]) });

/** @public The JSON Schema of report.json is generated from this. */
export const reportSchema = z.object({
  formatVersion: z.int(),
  overall: z.enum(["COMPLETE", "REFUSED", "HALTED", "IN_PROGRESS", "ABANDONED"]),
  runId: z.string(),
  task: z.string(),
  attempt: z.int(),
  assurance: assuranceSchema,
  cast: castSchema.describe("Who filled each role"),
  tree: z.string().describe("The fingerprint of the code that was judged"),
  baseTree: z.string(),
  leftovers: z.array(z.string()).describe("Files that the checks left behind, which the fingerprint omits"),
  msc: z.array(outcomeSchema.extend({ kind: z.enum(["change", "preserve"]), baseline: z.string().optional() })),
  probes: z.array(outcomeSchema),
  amendments: z.array(amendmentSchema),
  plan_review: oraclesSchema,
  reviewer_consensus: reviewersSchema,
  oracle_quorum: oraclesSchema,
  earlierAttempts: z.array(z.object({ runId: z.string(), status: z.string(), refusal: refusalSchema.optional() })),
  usage: z.object({
    total: usageSchema,
    phases: z.array(usageSchema.extend({ phase: z.string() })),
    earlierAttemptsCostUsd: z.number(),
  }),
  refusal: refusalSchema.optional(),
  halt: z.array(z.string()).optional(),
  next: z.string().describe("The command to run next"),
});

export type Report = z.infer<typeof reportSchema>;
export type Usage = z.infer<typeof usageSchema>;
