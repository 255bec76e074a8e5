import * as z from "zod";

/** How many tests there are, and the first few of their names. */
export const testsSchema = z.object({ count: z.int(), names: z.array(z.string()) });

/** Tests that passed before the change and do not now. With no test in it, it is about the check as a whole. */
const regressionSchema = z.object({
  change: z.enum(["failed", "skipped", "gone", "unfinished"]),
  tests: testsSchema,
  /** It shows only with the base tree's tests and runner settings put back. */
  withBaseTests: z.boolean(),
  /** A plan excuses it by listing one of these files under `edits`. */
  excusedBy: z.array(z.string()),
  /** What the check printed about its failure. */
  quote: z.string().optional(),
  capture: z.string(),
});

const projectCheckResultSchema = z.object({
  name: z.string(),
  run: z.string(),
  capture: z.string(),
  sandboxed: z.boolean(),
  /** How many tests pass now. Absent where none could be read, and the exit status decides. */
  passed: z.int().optional(),
  regressions: z.array(regressionSchema),
  failingOnBoth: testsSchema.optional(),
  /** New tests that fail in a suite that failed before too. */
  newAndFailing: testsSchema.optional(),
  /** What both passed and failed on one tree. With no test in it, that is the check as a whole. */
  flaky: testsSchema.optional(),
  /** Tests that the work adds, and that pass without the rest of it. */
  passOnOldCode: testsSchema.optional(),
  /** For a check that fails on the work for more than its regressions: what it printed on the base tree. */
  baseCapture: z.string().optional(),
  /** That failure with its cause and remedies, if nothing accepts it. */
  obstacle: z.string().optional(),
  /** It is from the base tree's config, and the work dropped or changed it. */
  isReplaced: z.boolean().optional(),
  /** Why it does not judge this run: it has `when: "push"`, or it is replaced and does not pass on the base tree. */
  leftOut: z.enum(["push", "failed-before"]).optional(),
});

/** The project's own checks on the base tree and the judged tree, compared. No plan has a say in it. */
export const projectChecksSchema = z.object({
  checks: z.array(projectCheckResultSchema),
  /** Changed lockfiles whose old dependencies are gone. With one, what fails on both trees may have passed before. */
  lostLockfiles: z.array(z.string()),
});

export type Tests = z.infer<typeof testsSchema>;
export type Regression = z.infer<typeof regressionSchema>;
export type ProjectCheckResult = z.infer<typeof projectCheckResultSchema>;
export type ProjectChecks = z.infer<typeof projectChecksSchema>;
