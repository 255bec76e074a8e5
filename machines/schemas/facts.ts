import * as z from "zod";
import { baseSchema, inheritanceSchema, sizeSchema } from "../forge/records.ts";
import { testsPolicySchema } from "./config.ts";
import { contractSchema } from "./plan.ts";
import { probeSchema } from "./replies.ts";
import { reportSchema } from "./report.ts";
import { assuranceSchema } from "./roles.ts";
import { voteSchema } from "./verdict.ts";

/** `path` is raw here: one character for each byte of the name. */
const blobSchema = z.object({ mode: z.string(), hash: z.string(), path: z.string() });

const changeSchema = z.object({
  path: z.string(),
  status: z.enum(["added", "modified", "deleted"]),
  before: blobSchema.optional(),
  after: blobSchema.optional(),
});

/** All that the gate and the views know of an attempt. The journal's last line holds it. */
export const factsSchema = z.object({
  report: reportSchema,
  /** The votes on failed probes, where that took a panel of its own. */
  appeal: z.array(voteSchema).optional(),
  base: baseSchema,
  tree: z.string(),
  /** The first commit of the history that the work was done in, where that was known. */
  rootCommit: z.string().nullable(),
  /** The run's own, without what a merge brought meanwhile. Absent until it has a verdict, and in format 1. */
  changes: z.array(changeSchema).optional(),
  ...inheritanceSchema.pick({ forkPoint: true, carried: true }).shape,
  contract: contractSchema.extend({ criteria: z.array(contractSchema.shape.criteria.element) }).optional(),
  /** Those that passed. An upheld one has caught a defect in an earlier attempt. */
  probes: z.array(probeSchema.extend({ id: z.string(), upheld: z.boolean() })),
  /** The ids of the criteria and probes that a fresh clone could not run. */
  local: z.array(z.string()),
  /** Each diff that the verdict rests on, and how well its seats were filled. */
  judged: z.array(z.object({ assurance: assuranceSchema, size: sizeSchema.optional() })),
  /** As it was then, so that a later release's limit outdates no verdict. */
  mostLinesForOneJudge: z.int(),
  tests: testsPolicySchema,
});

export type Facts = z.infer<typeof factsSchema>;
