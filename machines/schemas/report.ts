import * as z from "zod";
import { amendmentSchema, refusalSchema, seatFindingSchema } from "../forge/records.ts";
import { testsPolicySchema } from "./config.ts";
import { checkResultSchema } from "./results.ts";
import { assuranceSchema, castSchema } from "./roles.ts";
import { rulingSchema, voteSchema } from "./verdict.ts";
import { testsSchema } from "./project-checks.ts";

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
  command: z.string().optional().describe("What to type to see what it saw"),
  expect: z.record(z.string(), z.unknown()).optional().describe("As the plan has it"),
});

const criterionSchema = outcomeSchema.extend({
  kind: z.enum(["change", "preserve"]),
  baseline: z.string().optional().describe("The capture from the base tree"),
  baselineStatus: checkResultSchema.shape.status.optional(),
  flaky: z.boolean().optional().describe("It has both failed and passed on this tree, so it had to pass three times"),
});

const probeSchema = outcomeSchema.extend({
  ruling: rulingSchema.omit({ probe: true }).optional().describe("For one that failed"),
  regression: z.boolean().optional().describe("For one that failed: whether it passes on the base tree"),
  baseline: z.string().optional().describe("For one that failed: the capture from the base tree"),
});

const projectCheckSchema = outcomeSchema.extend({
  claim: z.string().describe("Its command"),
  testsPassed: z.int().optional(),
  excused: z.array(z.string()).describe("The tests that no longer pass and that the plan's `edits` excuses"),
  notes: z.array(z.string()).describe("Failures on both trees, and flaky tests"),
  passOnOldCode: testsSchema
    .optional()
    .describe("New tests that pass without the rest of the change, and the first few of their names"),
});

const panelReport = z.object({ votes: z.array(voteSchema) });
const oraclesSchema = panelReport.extend({ decision: z.enum(["APPROVED", "BLOCKED", "NOT_REACHED"]) });
const reviewersSchema = panelReport.extend({ decision: z.enum(["UNANIMOUS PASS", "REFUSED", "NOT_REACHED"]) });

/** @public The JSON Schema of report.json is generated from this. */
export const reportSchema = z.object({
  formatVersion: z.int(),
  overall: z.enum(["COMPLETE", "REFUSED", "HALTED", "IN_PROGRESS", "ABANDONED"]),
  runId: z.string(),
  kind: z.enum(["forge", "prove"]),
  at: z.string().describe("When the run last did anything"),
  branch: z.string().nullable(),
  commit: z.string().nullable().describe("HEAD when the attempt began"),
  title: z.string().describe("All of the task that may be shown outside this machine"),
  task: z.string(),
  renews: z.string().optional().describe("The run whose verdict this one carries over a rebase, merge or squash"),
  attempt: z.int(),
  assurance: assuranceSchema,
  tests: testsPolicySchema,
  cast: castSchema.describe("Who filled each role"),
  tree: z.string().describe("The fingerprint of the code that was judged"),
  baseTree: z.string(),
  leftovers: z.array(z.string()).describe("Only in format 1: files that its checks left behind"),
  finalPanels: z
    .array(z.enum(["judge", "consensus", "quorum"]))
    .describe("The one judge's vote is under oracle_quorum"),
  fullPanelsBecause: z.string().optional().describe("Why scaled assurance asked for all six seats"),
  passes: z.array(z.object({ name: z.string(), sandboxed: z.boolean(), network: z.boolean() })),
  beforeUnknown: z
    .array(z.string())
    .describe("Changed lockfiles whose old dependencies are gone, so the base tree's results show nothing"),
  msc: z.array(criterionSchema),
  probes: z.array(probeSchema),
  blockerChecks: z.array(outcomeSchema).describe("The scripts with which seats set out to show their blockers"),
  projectChecks: z.array(projectCheckSchema),
  earlierCriteria: z.array(outcomeSchema).describe("Those of earlier tasks, as `<run>/<id>`, less the retired ones"),
  findings: z.array(seatFindingSchema).describe("What seats found that did not refuse the work"),
  unchecked: z
    .array(seatFindingSchema.omit({ severity: true }))
    .describe("Changed code that a seat read and that, by its word, no check ran"),
  amendments: z.array(amendmentSchema),
  plan_review: oraclesSchema,
  reviewer_consensus: reviewersSchema,
  oracle_quorum: oraclesSchema,
  earlierAttempts: z.array(
    z.object({ runId: z.string(), status: z.string(), tree: z.string(), refusal: refusalSchema.optional() }),
  ),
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
