import * as z from "zod";
import { severitySchema } from "./verdict.ts";

/** Any whole number is taken as a line, so that one misplaced finding is set aside without voiding the others. */
const claimSchema = z.object({
  file: z.string(),
  line: z.int(),
  severity: severitySchema,
  title: z.string().min(1),
  detail: z.string().default(""),
});

/** The list has no default: a reply without it must not read as a clean result. */
export const finderReplySchema = z.object({ findings: z.array(claimSchema) });

export const verifierReplySchema = z.object({
  refuted: z.boolean(),
  reason: z.string().default(""),
  citation: z.string().nullable().default(null),
});

/** A claim whose line exists. `code` is that line. */
export const findingSchema = claimSchema.extend({
  id: z.string(),
  code: z.string(),
  /** The change removed the line, so `line` counts in the file as it was. */
  removed: z.boolean().optional(),
  /** The run that confirmed it before, and the files that have changed since. */
  earlier: z.object({ runId: z.string(), changed: z.array(z.string()) }).optional(),
});
export const setAsideSchema = claimSchema.extend({ reason: z.string() });

export type Claim = z.infer<typeof claimSchema>;
export type Finding = z.infer<typeof findingSchema>;
export type SetAside = z.infer<typeof setAsideSchema>;
export type VerifierReply = z.infer<typeof verifierReplySchema>;
