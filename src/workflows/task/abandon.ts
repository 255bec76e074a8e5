import { closeTask, currentRun } from "../../evidence/current-run.ts";
import { UserError } from "../../errors.ts";
import { filesIn, refusedWork } from "../../gate/branch/refused-work.ts";
import { START_COMMAND } from "../../gate/next-command.ts";
import { publishViews } from "../../gate/shared-views.ts";
import { stopWatching } from "../../project/executor-config.ts";
import type { Project } from "../../project/project.ts";
import { activeAutopilot } from "./autopilot.ts";
import { hasVerdict } from "./continuation.ts";

interface Abandoned {
  runIds: string[];
  /** The files of refused work that `verify` no longer holds against the project. They are still not proven. */
  files: string[];
}

/** Gives up the unfinished attempt, or else every refusal that stands. */
export async function abandonTask(project: Project, reason: string): Promise<Abandoned> {
  const run = currentRun(project);
  const event = { type: "run.abandoned", reason } as const;
  const isUnfinished = run !== undefined && !hasVerdict(run);
  const refused = isUnfinished ? [] : await refusedWork(project);
  const own = run && run.status !== "COMPLETE" ? [run.id] : [];
  const runIds = [...new Set([...own, ...refused.map(({ runId }) => runId)])];
  if (runIds.length === 0) {
    const cause = run ? `Run ${run.id} is COMPLETE` : "There is no run in this project";
    throw new UserError(`${cause}, so there is nothing to abandon. Start the next task with: ${START_COMMAND}`);
  }
  if (run) await activeAutopilot(run)?.append({ event });
  if (isUnfinished) await run.append({ event });
  else for (const runId of runIds) closeTask(project, runId);
  stopWatching(project);
  await publishViews(project, currentRun(project));
  return { runIds, files: filesIn(refused) };
}
