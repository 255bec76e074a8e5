import { resolve } from "node:path";
import type { Contract } from "../../../machines/schemas/plan.ts";
import type { Leftovers } from "../../../machines/schemas/results.ts";
import { readPlan } from "../../checks/plan.ts";
import { currentRun } from "../../evidence/current-run.ts";
import { UserError } from "../../errors.ts";
import type { Project } from "../../project/project.ts";
import { planScope, readPlanFile, runnableContract } from "../forge/plan-file.ts";
import { type LonePass, runLonePass } from "./lone-pass.ts";

/** The file is a plan, but one that the project's rules turn down. */
export class RefusedPlanError extends UserError {}

/** Tries criteria and records nothing. It takes no hold on the project, because an executor calls it during a run. */
export function check(
  project: Project,
  { planFile, ids }: { planFile?: string; ids: string[] },
  signal: AbortSignal,
): Promise<LonePass> {
  const { contract, leftovers } = consentedContract(project, planFile);
  const known = contract.criteria.map(({ id }) => id);
  const unknown = ids.find((id) => !known.includes(id));
  if (unknown !== undefined) {
    throw new UserError(`The plan has no criterion ${JSON.stringify(unknown)}. It has ${known.join(", ")}.`);
  }
  const criteria = contract.criteria.filter(({ id }) => ids.length === 0 || ids.includes(id));
  return runLonePass(project, { ...contract, criteria }, { signal, leftovers });
}

/** The plan that the user named, or else the current run's once they have agreed to its commands. */
export function consentedContract(
  project: Project,
  planFile: string | undefined,
): { contract: Contract; leftovers: Leftovers } {
  if (planFile !== undefined) return { contract: contractIn(project, planFile), leftovers: {} };
  const run = currentRun(project);
  const plan = run?.context.plan ?? run?.context.inherited.frozen?.plan;
  if (!run || !plan) {
    throw new UserError(
      `${run ? `Run ${run.id} has no plan` : "There is no run in this project"}, so there are no criteria. Name a plan with --plan FILE.`,
    );
  }
  if (!run.context.settings.options.consented) {
    throw new UserError(
      `A model wrote ${plan.path}, and its commands have no consent yet. Read it, then: crucible approve`,
    );
  }
  return { contract: runnableContract(project, plan), leftovers: run.context.leftovers };
}

function contractIn(project: Project, planFile: string): Contract {
  // An executor may write files and run `crucible check`, which together must not amount to a shell.
  if (process.env.CRUCIBLE_ROLE) {
    throw new UserError("Only the user can consent to a plan. Leave out --plan to try the run's own criteria.");
  }
  const reading = readPlan(readPlanFile(project, resolve(planFile)), planScope(project));
  if (reading.ok) return reading.contract;
  const message = [`${planFile} cannot be run:`, ...reading.errors].join("\n  ");
  throw reading.malformed ? new UserError(message) : new RefusedPlanError(message);
}
