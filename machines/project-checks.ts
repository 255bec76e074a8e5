import { pathMatcher } from "./plan-paths.ts";
import type { ProjectCheckResult, ProjectChecks, Regression, Tests } from "./schemas/project-checks.ts";
import type { CheckResult } from "./schemas/results.ts";

export interface ProjectChecksJudgement {
  /** One for each check, with the id `checks.<name>`. FAIL is a regression. NOT_RUN is left out, or an obstacle. */
  results: CheckResult[];
  /** A sentence for each group of tests that `edits` excuses, which the seats and the verdict must show. */
  excused: string[];
  /** What else they should know: failures on both trees, flaky tests, and that "before" is not known. */
  notes: string[];
  /** The results that keep the work from completing: the regressions, or failing those the obstacles. */
  against: CheckResult[];
}

const REGRESSIONS_IN_REASON = 3;
const FILES_IN_REMEDY = 3;

const CHANGES: Record<Regression["change"], string> = {
  failed: "failed twice",
  skipped: "passed before, and now skipped",
  gone: "passed before, and no longer run",
  unfinished: "finished before, and now twice ran out of time",
};

const LEFT_OUT: Record<NonNullable<ProjectCheckResult["leftOut"]>, string> = {
  push: "it is left to the push gate and CI",
  "failed-before": "it does not pass before the change, which drops or changes it",
};
const STILL_BINDS =
  "The change drops or changes this check, which passed before and so still holds. To retire it, drop it in a change that it passes";

export function listed({ count, names }: Tests): string {
  if (count === 0) return "the check";
  const more = count > names.length ? [`${count - names.length} more`] : [];
  const shown = [...names.map((name) => JSON.stringify(name)), ...more].join(", ");
  return `${count} ${count === 1 ? "test" : "tests"}${names.length > 0 ? ` (${shown})` : ""}`;
}

function describe({ change, tests, withBaseTests, quote }: Regression): string {
  const setting = withBaseTests ? "with the base tree's tests and runner settings, " : "";
  return `${setting}${listed(tests)} ${CHANGES[change]}${quote ? `: ${quote}` : ""}`;
}

function reasonFor(regressions: Regression[]): string {
  const more = regressions.length > REGRESSIONS_IN_REASON ? ["and more"] : [];
  const what = [...regressions.slice(0, REGRESSIONS_IN_REASON).map(describe), ...more].join("; ");
  const files = [...new Set(regressions.flatMap(({ excusedBy }) => excusedBy.slice(0, 1)))].slice(0, FILES_IN_REMEDY);
  return files.length === 0 ? what : `${what}. If the task makes that obsolete, list ${files.join(", ")} under edits`;
}

function notesOn({ name, failingOnBoth, newAndFailing, flaky }: ProjectCheckResult): string[] {
  return [
    ...(failingOnBoth ? [`${name}: ${listed(failingOnBoth)} failed both before and after the change`] : []),
    ...(newAndFailing ? [`${name}: ${listed(newAndFailing)} failed, and did not run before the change`] : []),
    ...(flaky ? [`${name}: ${listed(flaky)} both passed and failed on the same code`] : []),
  ];
}

/** Before there is a plan, only a test that fails on the work as it stands, or that no `edits` could name, refuses. */
function awaitsPlan({ change, withBaseTests, excusedBy }: Regression): boolean {
  return excusedBy.length > 0 && (withBaseTests || change === "skipped" || change === "gone");
}

/** Holds the results to a plan's `edits`, which are `undefined` while there is no plan. */
export function judgeProjectChecks(
  { checks, lostLockfiles }: ProjectChecks,
  edits: string[] | undefined,
): ProjectChecksJudgement {
  const isListed = pathMatcher(edits ?? []);
  const isExcused = edits ? ({ excusedBy }: Regression): boolean => excusedBy.some(isListed) : awaitsPlan;
  const results = checks.map(({ name, capture, regressions, obstacle, isReplaced, leftOut }): CheckResult => {
    const id = `checks.${name}`;
    const standing = regressions.filter((regression) => !isExcused(regression));
    if (standing[0]) {
      const reason = `${reasonFor(standing)}${isReplaced ? `. ${STILL_BINDS}` : ""}`;
      return { id, status: "FAIL", reason, capture: standing[0].capture };
    }
    const reason = leftOut ? LEFT_OUT[leftOut] : obstacle;
    return { id, status: reason ? "NOT_RUN" : "PASS", reason: reason ?? "", capture };
  });
  const failed = results.filter(({ status }) => status === "FAIL");
  const against = failed.length > 0 ? failed : results.filter((_, index) => checks[index]?.obstacle);
  // When a build breaks, every test is gone. Listing their files would not help, so that is not suggested.
  const failsAsWhole = ({ regressions }: ProjectCheckResult): boolean =>
    regressions.some((regression) => regression.tests.count === 0 && !isExcused(regression));
  const excused = checks
    .filter((check) => !failsAsWhole(check))
    .flatMap(({ name, regressions }) =>
      regressions.filter(isExcused).map((regression) => {
        const files = edits ? regression.excusedBy.filter(isListed) : regression.excusedBy;
        const excuse = edits ? "Excused by edits" : "This refuses the work unless edits lists one of";
        const { count, names } = regression.tests;
        const rest = count > names.length ? `. ${name}.tests.txt, beside the capture, names the rest` : "";
        return `${name}: ${describe(regression)}. ${excuse}: ${files.slice(0, FILES_IN_REMEDY).join(", ")}${rest}`;
      }),
    );
  const unknown = `"Before" is not known: ${lostLockfiles.join(", ")} changed and the old dependencies are gone, so what fails on both trees may have passed with them`;
  const notes = [...checks.flatMap(notesOn), ...(checks.length > 0 && lostLockfiles.length > 0 ? [unknown] : [])];
  return { results, excused, notes, against };
}
