import { readFileSync } from "node:fs";
import { resolve } from "node:path";
import { planOf } from "../../../machines/forge/context.ts";
import type { AttemptKind } from "../../../machines/forge/events.ts";
import { pathMatcher } from "../../../machines/plan-paths.ts";
import type { Contract } from "../../../machines/schemas/plan.ts";
import type { PlanScope } from "../../checks/plan/lint.ts";
import { reveal } from "../../evidence/concealment.ts";
import type { ForgeState } from "../../evidence/current-run.ts";
import { commitsProofs } from "../../evidence/proof/committed.ts";
import { registerSecrets } from "../../evidence/redaction.ts";
import { messageOf, UserError } from "../../errors.ts";
import type { Project } from "../../project/project.ts";

export function planScope(project: Project, kind?: AttemptKind): PlanScope {
  const { root, config, target } = project;
  const { evidenceDir, tests, productPaths, services } = config;
  return {
    root,
    evidenceDir,
    tests,
    services,
    isProduct: pathMatcher(productPaths),
    needsBody: kind === "forge",
    isPortable: commitsProofs(project),
    allowedNeeds: target?.needs,
  };
}

export function readPlanFile(project: Project, planFile: string): string {
  try {
    return readFileSync(resolve(project.root, planFile), "utf8");
  } catch (error) {
    throw new UserError(`The plan ${planFile} cannot be read: ${messageOf(error)}`);
  }
}

/** The contract of the run's plan, as it can be run. */
export function runnableContract({ project, context }: ForgeState): Contract {
  return reveal(project, planOf(context).contract);
}

/** From here on, nothing that this process writes shows the values of the plan's `needs`. */
export function hideNeeds({ needs }: Contract): void {
  registerSecrets(needs.flatMap((name) => process.env[name] ?? []));
}
