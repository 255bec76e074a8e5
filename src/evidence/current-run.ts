import type { ForgeContext } from "../../machines/forge/context.ts";
import type { ForgeEvent } from "../../machines/forge/events.ts";
import { attemptWorkflow } from "../../machines/attempts.ts";
import { UserError } from "../errors.ts";
import type { Project } from "../project/project.ts";
import { Run, type RunState } from "./run.ts";
import { eachRunId, kindOfRun, listRunIds } from "./run-ids.ts";

export type ForgeRun = Run<ForgeContext, ForgeEvent>;
export type ForgeState = RunState<ForgeContext, ForgeEvent>;

/** Newest first, each opened only when it is reached. Throws `DamagedEvidenceError` at one that does not fold. */
export function* forgeRuns(project: Project): Generator<ForgeRun> {
  for (const id of eachRunId(project)) {
    const workflow = attemptWorkflow(kindOfRun(id));
    if (workflow) yield Run.open(workflow, project, id);
  }
}

/** The newest forge run that is not abandoned. A damaged one throws: an older verdict never stands in for it. */
export function currentRun(project: Project): ForgeRun | undefined {
  for (const run of forgeRuns(project)) if (run.status !== "ABANDONED") return run;
  return undefined;
}

/** The forge run that the user named, or else the current one. */
export function chosenRun(project: Project, runId: string | undefined): ForgeRun | undefined {
  if (runId === undefined) return currentRun(project);
  const workflow = attemptWorkflow(kindOfRun(runId));
  if (workflow && listRunIds(project).includes(runId)) return Run.open(workflow, project, runId);
  throw new UserError(`There is no forge run ${JSON.stringify(runId)}. \`crucible status --all\` lists the runs.`);
}
