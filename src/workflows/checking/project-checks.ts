import type { ProjectCheckResult, ProjectChecks } from "../../../machines/schemas/project-checks.ts";
import type { PassOptions } from "../../checks/pass.ts";
import { workBetween } from "../../checks/suites/base-tests.ts";
import { declaredChecks } from "../../checks/suites/declared-checks.ts";
import { runProjectCheck } from "../../checks/suites/project-check.ts";
import { type ProjectCheck, checkWithDefaults } from "../../checks/suites/suite-runs.ts";
import { redactInstructions } from "../../evidence/redaction.ts";
import type { Project } from "../../project/project.ts";
import { ignoredStamp } from "../../sandbox/ignored-files.ts";
import { lockfilesWithLostDependencies } from "../../sandbox/lockfiles.ts";

export interface ProjectChecksOptions extends Pick<PassOptions, "store" | "signal"> {
  /** Both trees are kept ones. */
  baseTree: string;
  tree: string;
  /** When the task began, if the work came after that. */
  sinceMs?: number | undefined;
  /** Uses no earlier result, and waits even for a check that is known not to run. */
  afresh?: boolean | undefined;
  onCheck?: ((name: string) => void) | undefined;
}

/** The config's checks, or else the suites that the base tree declares, where the policy lets them run. */
async function projectChecksOf(project: Project, baseTree: string): Promise<ProjectCheck[]> {
  const { config } = project;
  const checks = config.checks ?? (config.tests === "forbid" ? {} : await declaredChecks(project, baseTree, "tests"));
  return Object.entries(checks).flatMap(([name, given]) => (given ? checkWithDefaults(name, given, config) : []));
}

/** What `runProjectChecks` would start, as `checks.<name>: line`, for the user's consent. */
export async function projectCheckCommands(
  project: Project,
  baseTree: string,
): Promise<{ commands: string[]; network: boolean }> {
  const checks = await projectChecksOf(project, baseTree);
  return {
    commands: checks.map(({ name, run }) => `checks.${name}: ${run}`),
    network: checks.some(({ network }) => network),
  };
}

/** Runs the project's own checks on both trees and compares them. `judgeProjectChecks` says what that means. */
export async function runProjectChecks(
  project: Project,
  { baseTree, tree, sinceMs, afresh, onCheck, store, signal }: ProjectChecksOptions,
): Promise<ProjectChecks> {
  const wanted = await projectChecksOf(project, baseTree);
  if (wanted.length === 0) return { checks: [], lostLockfiles: [] };
  const [work, stamp, lostLockfiles] = await Promise.all([
    workBetween(project, baseTree, tree),
    afresh ? undefined : ignoredStamp(project),
    lockfilesWithLostDependencies(project, { baseTree, tree, sinceMs }),
  ]);
  const checks: ProjectCheckResult[] = [];
  // One at a time: side by side they would slow each other towards their limits, and share a database.
  for (const check of wanted) {
    onCheck?.(check.name);
    const result = await runProjectCheck(check, { work, stamp, store, signal });
    checks.push({ ...result, run: redactInstructions(result.run) });
  }
  return { checks, lostLockfiles };
}
