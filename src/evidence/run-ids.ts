import { existsSync, readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import type { AttemptKind } from "../../machines/forge/events.ts";
import type { Project } from "../project/project.ts";
import { isLitter } from "./folders.ts";

export const JOURNAL = "journal.jsonl";

/** The time, and for any workflow but the forge, its kind: the current run can be found from names alone. */
const RUN_ID = /^(\d{4})(\d\d)(\d\d)T(\d\d)(\d\d)(\d\d\.\d{3})Z(?:-([a-z]+))?$/;

/** Named here so that finding a run loads no machine. */
const ATTEMPT_KINDS: string[] = ["forge", "prove"] satisfies AttemptKind[];

export function runFolder(project: Project, runId: string): string {
  return join(project.evidenceRoot, "runs", runId);
}

export function kindOfRun(runId: string): string {
  return RUN_ID.exec(runId)?.[7] ?? "forge";
}

/** Whether the run is an attempt at a task, and so can be the current run. */
export function isAttempt(runId: string): boolean {
  return ATTEMPT_KINDS.includes(kindOfRun(runId));
}

/** Newest first. A run's folder is looked into only when it is reached. */
export function* eachRunId(project: Project): Generator<string> {
  const folder = runFolder(project, "");
  if (!existsSync(folder)) return;
  for (const name of readdirSync(folder).sort().reverse()) {
    if (RUN_ID.test(name) && !isHusk(join(folder, name))) yield name;
  }
}

/** Newest first. */
export function listRunIds(project: Project): string[] {
  return [...eachRunId(project)];
}

export function newestRunId(project: Project): string | undefined {
  const [newest] = eachRunId(project);
  return newest;
}

/** What git leaves of another branch's run when an ignored file keeps the folder there. */
function isHusk(folder: string): boolean {
  if (existsSync(join(folder, JOURNAL)) || !statSync(folder, { throwIfNoEntry: false })?.isDirectory()) return false;
  const entries = readdirSync(folder, { withFileTypes: true });
  return entries.length > 0 && entries.every(isLitter);
}

/** Sorts after every existing id, even when the clock has gone back. */
export function newRunId(project: Project, kind: string): string {
  const newest = Date.parse(newestRunId(project)?.replace(RUN_ID, "$1-$2-$3T$4:$5:$6Z") ?? "") || 0;
  const time = new Date(Math.max(Date.now(), newest + 1)).toISOString().replace(/[-:]/g, "");
  return kind === "forge" ? time : `${time}-${kind}`;
}
