import * as z from "zod";
import { baseSchema, inheritanceSchema, judgedChangeSchema, planSchema } from "../forge/records.ts";
import { testsPolicySchema } from "./config.ts";
import { probeSchema } from "./replies.ts";
import { reportSchema } from "./report.ts";
import { voteSchema } from "./verdict.ts";
import { changeSchema } from "./results.ts";

/** `path` is raw here: one character for each byte of the name. */
const blobSchema = z.object({ mode: z.string(), hash: z.string(), path: z.string() });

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
  changes: z.array(changeSchema.extend({ before: blobSchema.optional(), after: blobSchema.optional() })).optional(),
  ...inheritanceSchema.pick({ forkPoint: true, carried: true }).shape,
  contract: planSchema.shape.contract.optional(),
  /** Those that passed. An upheld one has caught a defect in an earlier attempt. */
  probes: z.array(probeSchema.extend({ id: z.string(), upheld: z.boolean() })),
  /** The ids of the criteria and probes that a fresh clone could not run. */
  local: z.array(z.string()),
  /** Each diff that the verdict rests on, and how well its seats were filled. */
  judged: z.array(judgedChangeSchema),
  /** As it was then, so that a later release's limit outdates no verdict. */
  mostLinesForOneJudge: z.int(),
  tests: testsPolicySchema,
});

export type Facts = z.infer<typeof factsSchema>;
