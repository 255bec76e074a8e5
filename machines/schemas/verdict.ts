import * as z from "zod";
import { seatRoleSchema } from "./roles.ts";

export const severitySchema = z.enum(["critical", "major", "minor"]);

const blockerSchema = z.object({
  severity: severitySchema,
  summary: z.string().min(1),
  citation: z.string(),
  /** A script that fails because of the defect. */
  run: z.string().optional(),
});

/** From the mildest. */
export const RULINGS = ["wrong", "minor", "defect"] as const;

export const rulingSchema = z.object({ probe: z.string(), ruling: z.enum(RULINGS), reason: z.string() });

const verdictFields = {
  summary: z.string().default(""),
  citations: z.array(z.string()).default([]),
  blockers: z.array(blockerSchema).default([]),
};

export const reviewerVerdictSchema = z.object({ verdict: z.enum(["PASS", "FAIL", "UNABLE"]), ...verdictFields });
export const oracleVerdictSchema = z.object({ verdict: z.enum(["APPROVE", "BLOCK", "UNABLE"]), ...verdictFields });

/** Changed code that the judge read and that no check ran. */
const uncheckedSchema = z.object({ citation: z.string(), summary: z.string() });

/** An oracle is offered those of the further fields that its question calls for. */
export const judgeVerdictSchema = oracleVerdictSchema.extend({
  rulings: z.array(rulingSchema).default([]),
  checksWanted: z.string().default(""),
  unchecked: z.array(uncheckedSchema).default([]),
  title: z.string().default(""),
});

/** A verdict that counts: well formed, not UNABLE, and with citations that resolved when it arrived. */
export const voteSchema = z.object({
  role: seatRoleSchema,
  backend: z.string(),
  verdict: z.enum(["PASS", "FAIL", "APPROVE", "BLOCK"]),
  ...verdictFields,
  rulings: z.array(rulingSchema).optional(),
  unchecked: z.array(uncheckedSchema).optional(),
  title: z.string().optional(),
});

export const panelSchema = z.enum(["plan", "appeal", "consensus", "quorum", "judge"]);

export type Blocker = z.infer<typeof blockerSchema>;
export type Ruling = z.infer<typeof rulingSchema>;
export type Vote = z.infer<typeof voteSchema>;
export type Panel = z.infer<typeof panelSchema>;

/** The most severe first. */
export function bySeverity(a: Pick<Blocker, "severity">, b: Pick<Blocker, "severity">): number {
  return severitySchema.options.indexOf(a.severity) - severitySchema.options.indexOf(b.severity);
}
