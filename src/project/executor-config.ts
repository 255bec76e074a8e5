// A config that an executor wrote governs no run, of this task or another, until it is undone or accepted.
import { rmSync } from "node:fs";
import { join } from "node:path";
import * as z from "zod";
import { UserError } from "../errors.ts";
import { ACCEPT_COMMAND } from "./accepted-config.ts";
import { ABSENT, stateOfConfig } from "./controls.ts";
import { readRecord, writeRecord } from "./private-records.ts";
import { CONFIG_PATH, ensureStateFolder } from "../git/checkout.ts";
import type { Project } from "./project.ts";

const recordSchema = z.object({
  /** The config from before an executor began, until it has been seen again with no executor at work. */
  expected: z.string().optional(),
  /** What executors left. One that comes back, as from a stash, is still theirs. */
  written: z.array(z.string()),
});

type ProjectFolders = Pick<Project, "root" | "stateRoot">;

/** Written before the executor starts, so that killing the run does not make its config the user's. */
export function beginExecution(project: Project, expected: string): void {
  ensureStateFolder(project);
  writeRecord(recordPath(project), { written: recordOf(project).written, expected });
}

export function endExecution(project: Project, expected: string): void {
  ensureStateFolder(project);
  const { written } = recordOf(project);
  const state = stateOfConfig(project);
  writeRecord(recordPath(project), state === expected ? { written } : { expected, written: [...written, state] });
}

/** Why no run may start under the present config, if none may. */
export function executorConfigProblem(project: ProjectFolders): string | undefined {
  const { expected, written } = recordOf(project);
  const state = stateOfConfig(project);
  if (state === expected || (expected === undefined && !written.includes(state))) return undefined;
  return (
    `${CONFIG_PATH} was changed while an executor was at work, so no run starts under it. ` +
    `${expected === ABSENT ? "Remove it" : "Undo that change"}, or read it and keep it with: ${ACCEPT_COMMAND}`
  );
}

export function requireUsersConfig(project: ProjectFolders): void {
  const problem = executorConfigProblem(project);
  if (problem) throw new UserError(problem);
  stopWatching(project);
}

/** For when no executor is at work. If the config is as it was, later changes to it are the user's. */
export function stopWatching(project: ProjectFolders): void {
  const { expected, written } = recordOf(project);
  if (expected === stateOfConfig(project)) writeRecord(recordPath(project), { written });
}

/** Makes the present config the user's own. */
export function adoptConfig(project: ProjectFolders): void {
  rmSync(recordPath(project), { force: true });
}

function recordOf(project: ProjectFolders): z.infer<typeof recordSchema> {
  return readRecord(recordPath(project), recordSchema) ?? { written: [] };
}

function recordPath({ stateRoot }: ProjectFolders): string {
  return join(stateRoot, "executor-config.json");
}
