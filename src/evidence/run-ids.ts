import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import type { Project } from "../workspace/project.ts";

/** The time, and for any workflow but the forge, its kind: the current run can be found from names alone. */
const RUN_ID = /^(\d{4})(\d\d)(\d\d)T(\d\d)(\d\d)(\d\d\.\d{3})Z(?:-([a-z]+))?$/;

export function runFolder(project: Project, runId: string): string {
  return join(project.evidenceRoot, "runs", runId);
}

export function kindOfRun(runId: string): string {
  return RUN_ID.exec(runId)?.[7] ?? "forge";
}

/** Newest first. */
export function listRunIds(project: Project): string[] {
  const folder = runFolder(project, "");
  if (!existsSync(folder)) return [];
  return readdirSync(folder)
    .filter((name) => RUN_ID.test(name))
    .sort()
    .reverse();
}

/** Sorts after every existing id, even when the clock has gone back. */
export function newRunId(project: Project, kind: string): string {
  const newest = Date.parse(listRunIds(project)[0]?.replace(RUN_ID, "$1-$2-$3T$4:$5:$6Z") ?? "") || 0;
  const time = new Date(Math.max(Date.now(), newest + 1)).toISOString().replace(/[-:]/g, "");
  return kind === "forge" ? time : `${time}-${kind}`;
}
