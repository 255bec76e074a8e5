export interface TestResult {
  /** From the outermost group to the test's own title. Together they tell it from the other tests. */
  titles: string[];
  status: "passed" | "failed" | "skipped";
  /** From the project root, or from the folder that the runner worked in. Not every runner says. */
  file?: string | undefined;
}

/** What one run of a project check showed. */
export interface SuiteReport {
  ending: "passed" | "failed" | "timed-out";
  /** It failed for lack of a program, a variable, its `prepare` or a service. */
  cannotStart: boolean;
  tests: TestResult[];
  /** One of the hooks that ask runners for a report was at work. */
  wasHooked?: boolean | undefined;
  /** The output passed the limit, so later tests may have gone unread. */
  isCut: boolean;
  /** The line that says why it failed. */
  quote: string;
  ms: number;
}

/** With this variable set, a check runs exactly as it does for the user. */
export const WITHOUT_HOOKS = "CRUCIBLE_WITHOUT_HOOKS";

export function nameOf({ titles }: TestResult): string {
  return titles.join(" > ");
}
