import { closeTask } from "../../evidence/closed-tasks.ts";
import { currentRun } from "../../evidence/current-run.ts";
import { UserError } from "../../errors.ts";
import { refusedFiles } from "../../gate/branch/refused-files.ts";
import { START_COMMAND } from "../../gate/next-command.ts";
import { publishViews } from "../../gate/shared-views.ts";
import { stopWatching } from "../../project/executor-config.ts";
import type { Project } from "../../project/project.ts";
import { activeAutopilot } from "./autopilot.ts";
import { requireCurrentRun } from "./continuation.ts";

export interface Abandoned {
  runIds: string[];
  /** The files of refused work that `verify` no longer holds against the project. They are still not proven. */
  files: string[];
  /** A proof names those files, so a note of this was written beside the proofs, to be committed. */
  isShared: boolean;
}

/** Gives up the unfinished attempt, or else the refused task, or else the refused work under a completed one. */
export async function abandonTask(project: Project, reason: string): Promise<Abandoned> {
  const run = requireCurrentRun(project);
  const isShared = run.status === "COMPLETE";
  const hasVerdict = isShared || run.status === "REFUSED";
  const left = (hasVerdict ? await refusedFiles(project) : []).filter(({ runId }) => isShared || runId === run.id);
  const runIds = isShared ? [...new Set(left.map(({ runId }) => runId))] : [run.id];
  if (runIds.length === 0) {
    throw new UserError(
      `Run ${run.id} is COMPLETE, so there is nothing to abandon. Start the next task with: ${START_COMMAND}`,
    );
  }
  const event = { type: "run.abandoned", reason } as const;
  await activeAutopilot(run)?.append({ event });
  if (hasVerdict) for (const runId of runIds) closeTask(project, runId, { isShared });
  else await run.append({ event });
  stopWatching(project);
  await publishViews(project, currentRun(project));
  return { runIds, files: [...new Set(left.map(({ path }) => path))], isShared };
}
