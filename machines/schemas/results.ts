import * as z from "zod";

/** How one criterion or probe came out. `reason` says what was expected and what came; it is empty on a pass. */
export const checkResultSchema = z.object({
  id: z.string(),
  status: z.enum(["PASS", "FAIL", "NOT_RUN"]),
  reason: z.string(),
  /** Project-relative path of the capture. */
  capture: z.string(),
});

export const changeSchema = z.object({
  path: z.string(),
  status: z.enum(["added", "modified", "deleted"]),
});

/** What one agent call cost. A backend that does not report a figure leaves it out. */
export const callSchema = z.object({
  role: z.string(),
  backend: z.string(),
  ms: z.number(),
  inputTokens: z.number().optional(),
  outputTokens: z.number().optional(),
  costUsd: z.number().optional(),
});

export type CheckResult = z.infer<typeof checkResultSchema>;
export type Change = z.infer<typeof changeSchema>;
/**
 * What the fingerprint of an earlier format omits: the untracked files that its checks left behind, each with the git hash
 * it last had, and folders, whose names end in a slash.
 */
export type Leftovers = Record<string, string>;
export type Call = z.infer<typeof callSchema>;

/** Why a step of a pass could not do its work, as far as that pass can tell. */
export const troubleSchema = z.object({
  code: z.enum(["no-program", "misspelt-file", "missing-file", "in-background", "not-listening", "does-not-start"]),
  /** As an amendment would name it: `prepare`, `services.<name>` or a criterion's id. */
  subject: z.string(),
  reason: z.string(),
  capture: z.string(),
});

export type Trouble = z.infer<typeof troubleSchema>;
