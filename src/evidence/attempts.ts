import { attemptWorkflow } from "../../machines/attempts.ts";
import type { ForgeContext } from "../../machines/forge/context.ts";
import type { ForgeEvent } from "../../machines/forge/events.ts";
import type { Project } from "../project/project.ts";
import { Run } from "./run.ts";
import { kindOfRun } from "./run-ids.ts";

/** A forge or a prove, whether it is stored in an earlier format, in local folders or in a proof file. */
export function openAttempt(project: Project, runId: string): Run<ForgeContext, ForgeEvent> {
  const workflow = attemptWorkflow(kindOfRun(runId));
  if (!workflow) throw new Error(`Run ${runId} is no attempt at a task`);
  return Run.open(workflow, project, runId);
}
