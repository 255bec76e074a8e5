import { judgeProjectChecks } from "../../../machines/project-checks.ts";
import type { ProjectCheckResult, ProjectChecks } from "../../../machines/schemas/project-checks.ts";
import { needsConsent } from "../../checks/find-sandbox.ts";
import { workBetween } from "../../checks/suites/base-tests.ts";
import { type ChecksToRun, checksToRun } from "../../checks/suites/checks-to-run.ts";
import { canBeAccepted, describeFailure, keysOf } from "../../checks/suites/failures.ts";
import { runProjectCheck, runReplacedCheck, withoutRunning } from "../../checks/suites/project-check.ts";
import { redact, redactInstructions } from "../../evidence/redaction.ts";
import { consentsIn } from "../../project/consents.ts";
import type { Project } from "../../project/project.ts";
import { ignoredStamp } from "../../sandbox/ignored-files.ts";
import { isLockfile, lockfilesWithLostDependencies } from "../../sandbox/lockfiles.ts";
import type { PassOptions } from "../../checks/pass-context.ts";
import type { StandalonePass } from "./standalone-pass.ts";
import { CONFIG_PATH } from "../../git/checkout.ts";

interface ProjectChecksOptions extends Pick<PassOptions, "store" | "signal"> {
  /** Both trees are kept ones. */
  baseTree: string;
  tree: string;
  /** When the task began, if the work came after that. */
  sinceMs?: number | undefined;
  /** Uses no earlier result. */
  afresh?: boolean | undefined;
  /** As under `--yes` and in CI: accepts named tests that fail on both trees, unless the work changed a lockfile. */
  unattended?: boolean | undefined;
  /** Also finds the new tests that pass on the old code. */
  triesNewTests?: boolean | undefined;
  /** Surrounds the running of each check. */
  around?: <T>(name: string, run: () => Promise<T>) => Promise<T>;
}

export interface CheckedProject {
  projectChecks: ProjectChecks;
  /** What `approve` would store to clear every obstacle. Absent if one of them cannot be accepted. */
  awaited: string[] | undefined;
}

function withoutCommand(name: string): ProjectCheckResult {
  const obstacle = `The check "${name}" has no command yet.\n  Fill in checks.${name} in ${CONFIG_PATH}, or remove it.`;
  return withoutRunning({ name, run: "" }, { obstacle });
}

/** Runs the project's own checks on both trees and compares them. `judgeProjectChecks` says what that means. */
export async function runProjectChecks(
  project: Project,
  { own, replaced, leftToPush, unfilled }: ChecksToRun,
  { baseTree, tree, sinceMs, afresh, unattended, triesNewTests = false, around, store, signal }: ProjectChecksOptions,
): Promise<CheckedProject> {
  const later = leftToPush.map((check) =>
    withoutRunning({ ...check, run: redactInstructions(check.run) }, { leftOut: "push" }),
  );
  if (unfilled.length > 0 || own.length + replaced.length === 0) {
    const checks = [...unfilled.map(withoutCommand), ...later];
    return { projectChecks: { checks, lostLockfiles: [] }, awaited: undefined };
  }
  const [work, stamp, lostLockfiles] = await Promise.all([
    workBetween(project, baseTree, tree),
    afresh ? undefined : ignoredStamp(project, tree),
    lockfilesWithLostDependencies(project, { baseTree, tree, sinceMs }),
  ]);
  const changesLockfile = lostLockfiles.length > 0 || work.changes.some(({ path }) => isLockfile(path));
  const acceptsOldFailures = unattended === true && !changesLockfile;
  const setting = { work, stamp, store, signal, consents: consentsIn(project), acceptsOldFailures, triesNewTests };
  const checks: ProjectCheckResult[] = [];
  let awaited: string[] | undefined = [];
  // One at a time: side by side they would slow each other towards their limits, and share a database.
  for (const check of [...own, ...replaced]) {
    const run = (): ReturnType<typeof runProjectCheck> =>
      (own.includes(check) ? runProjectCheck : runReplacedCheck)(check, setting);
    const { result, unaccepted } = await (around?.(check.name, run) ?? run());
    if (unaccepted) awaited = canBeAccepted(unaccepted) ? awaited?.concat(keysOf(check, unaccepted)) : undefined;
    const obstacle = unaccepted && redact(describeFailure(project, check, unaccepted).join("\n"));
    checks.push({ ...result, run: redactInstructions(result.run), obstacle });
  }
  return { projectChecks: { checks: [...checks, ...later], lostLockfiles }, awaited };
}

export type Holding = Omit<ProjectChecksOptions, "store"> & { edits: string[] | undefined; only?: "push" };

/**
 * For CI, a replay and the push gate, where nobody can be asked and no check is left for later. Without
 * `edits`, what only a plan could excuse is a note. FAIL is a regression, and NOT_RUN a failure that nothing accepts.
 */
export async function holdToProjectChecks(
  project: Project,
  { edits, only, ...options }: Holding,
): Promise<Pick<StandalonePass, "ok" | "results" | "notes">> {
  const captures = new Map<string, string>();
  const store: PassOptions["store"] = async (name, content) => {
    captures.set(name, content.toString());
    return name;
  };
  const wanted = await checksToRun(project, options.baseTree, only ?? "all");
  // A hook may not start what only the base's config names, unless the sandbox confines it. That is left to CI.
  const isExposed = await Promise.all(wanted.replaced.map(async (check) => only === "push" && needsConsent(check)));
  wanted.replaced = wanted.replaced.filter((_, index) => !isExposed[index]);
  const { projectChecks } = await runProjectChecks(project, wanted, { unattended: true, ...options, store });
  const judged = judgeProjectChecks(projectChecks, edits);
  const { checks } = projectChecks;
  const results = judged.results.map((result, index) => ({
    ...result,
    claim: `The project's own check: ${checks[index]?.run}`,
    command: checks[index]?.run,
    output: result.status === "PASS" ? undefined : `${result.reason}\n${captures.get(result.capture) ?? ""}`,
  }));
  const due = results.filter((_, index) => !checks[index]?.leftOut);
  const leftOut = results.flatMap((result) => (due.includes(result) ? [] : `${result.id}: ${result.reason}`));
  const notes = [...judged.excused, ...judged.notes, ...leftOut];
  return { ok: due.every(({ status }) => status === "PASS"), results: due, notes };
}
