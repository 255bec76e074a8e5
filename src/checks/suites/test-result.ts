import * as z from "zod";

const testResultSchema = z.object({
  /** From the outermost group to the test's own title. Together they tell it from the other tests. */
  titles: z.array(z.string()),
  status: z.enum(["passed", "failed", "skipped"]),
  /** From the project root, or from the folder that the runner worked in. Not every runner says. */
  file: z.string().optional(),
  /** The last title is that of one assertion, and those before it name its test. */
  isAssertion: z.boolean().optional(),
});

/** What one run of a project check showed. */
export const suiteReportSchema = z.object({
  ending: z.enum(["passed", "failed", "timed-out"]),
  /** It failed for lack of a program, a variable, its `prepare` or a service. */
  cannotStart: z.boolean(),
  tests: z.array(testResultSchema),
  /** One of the hooks that ask runners for a report was at work. */
  wasHooked: z.boolean().optional(),
  /** The output passed the limit, so later tests may have gone unread. */
  isCut: z.boolean(),
  /** A tool said that it gave up at a failure, or the tests were read from output that was cut. */
  mayMissTests: z.boolean().optional(),
  /** The line that says why it failed. */
  quote: z.string(),
  ms: z.number(),
});

export type TestResult = z.infer<typeof testResultSchema>;
export type SuiteReport = z.infer<typeof suiteReportSchema>;

export function nameOf({ titles }: TestResult): string {
  return titles.join(" > ");
}

export function wholeTestOf({ titles, isAssertion }: TestResult): string {
  return (isAssertion ? titles.slice(0, -1) : titles).join(" > ");
}
