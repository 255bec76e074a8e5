import type { Config } from "../../machines/schemas/config.ts";
import { passedIn, passesNothing } from "../checks/suites/comparison.ts";
import { declaredChecks } from "../checks/suites/declared-checks.ts";
import { runSuite, type SuiteRun, checkWithDefaults } from "../checks/suites/suite-runs.ts";
import { fingerprint } from "../git/fingerprint.ts";
import type { Project } from "../project/project.ts";

type Checks = NonNullable<Config["checks"]>;

export interface TriedCheck {
  name: string;
  run: string;
  /** `some-fail` is still of use, since only what passed before can refuse. */
  outcome: "passes" | "some-fail" | "passes-nothing" | "too-slow";
  /** One line for the user, with the remedy where one is needed. */
  summary: string;
}

/** Leaves room for a slower machine and a suite that grows. */
const TIME_MARGIN = 3;

/** Shell lines by name: the suites, linters and type checks that the project's manifests declare. Nothing is run. */
export async function findProjectChecks(project: Project): Promise<Record<string, string>> {
  const tree = await fingerprint(project, { keep: true });
  const purposes = ["lint", "types", "tests"] as const;
  return Object.assign({}, ...(await Promise.all(purposes.map((purpose) => declaredChecks(project, tree, purpose)))));
}

/** Runs each once on a copy. `checks` is for the config, and holds them all: one that cannot run is then NOT_RUN. */
export async function tryProjectChecks(
  project: Project,
  found: Record<string, string>,
  { signal, onTried }: { signal?: AbortSignal; onTried?: (check: TriedCheck) => void } = {},
): Promise<{ checks: Checks; tried: TriedCheck[] }> {
  const tree = await fingerprint(project, { keep: true });
  const checks: Checks = {};
  const tried: TriedCheck[] = [];
  for (const [name, run] of Object.entries(found)) {
    const check = checkWithDefaults(name, run, project.config);
    const result = await runSuite(project, check, { tree, baseTree: tree, signal });
    const seconds = Math.ceil(result.ms / 1000);
    const needsLonger = result.ending !== "timed-out" && seconds * TIME_MARGIN > check.timeout;
    checks[name] = needsLonger ? { run, timeout: seconds * TIME_MARGIN } : run;
    const one = { name, run, ...describe(result, { name, seconds }) };
    tried.push(one);
    onTried?.(one);
  }
  return { checks, tried };
}

function describe(
  result: SuiteRun,
  { name, seconds }: { name: string; seconds: number },
): Pick<TriedCheck, "outcome" | "summary"> {
  const notRun = "Verdicts will show it as NOT_RUN until";
  if (result.ending === "timed-out") {
    return { outcome: "too-slow", summary: `ran out of time. ${notRun} checks.${name} has a longer "timeout"` };
  }
  if (passesNothing(result)) {
    const network = result.sandboxed
      ? `. If it needs a server or the internet, give checks.${name} "network": true`
      : "";
    const seen = result.quote && ` (${result.quote})`;
    return { outcome: "passes-nothing", summary: `passes nothing${seen}. ${notRun} it does${network}` };
  }
  const counted = `${passedIn(result)} of ${result.tests.length} tests pass in ${seconds} s`;
  if (result.ending === "failed")
    return { outcome: "some-fail", summary: `${counted}. What fails now refuses no work` };
  return { outcome: "passes", summary: result.tests.length > 0 ? counted : `passes in ${seconds} s` };
}
