import type { RunStatus } from "../../machines/workflow.ts";
import { WORKFLOWS } from "../../machines/workflows.ts";
import { DamagedEvidenceError, unlessDamaged } from "../evidence/journal.ts";
import { redact } from "../evidence/redaction.ts";
import { Run } from "../evidence/run.ts";
import { isAttempt, kindOfRun, listRunIds } from "../evidence/run-ids.ts";
import { usageOf } from "../evidence/usage.ts";
import type { Project } from "../project/project.ts";
import { dollars, fittedTo, printableLine } from "./terminal.ts";
import { statusWord } from "./verdict.ts";

export interface ListedRun {
  runId: string;
  kind: string;
  /** As the journal has it. Only `verify` says whether a COMPLETE still stands. */
  status: RunStatus | "DAMAGED" | "UNKNOWN";
  current: boolean;
  costUsd: number;
  task?: string;
  problem?: string;
}

/** Runs of every kind, newest first. */
export function listRuns(project: Project): ListedRun[] {
  const runs = listRunIds(project).map((runId) => describeRun(project, runId));
  const current = runs.find(({ runId, status }) => isAttempt(runId) && status !== "ABANDONED");
  return runs.map((run) => ({ ...run, current: run === current }));
}

function describeRun(project: Project, runId: string): Omit<ListedRun, "current"> {
  const kind = kindOfRun(runId);
  const workflow = WORKFLOWS.find((candidate) => candidate.kind === kind);
  if (!workflow) return { runId, kind, status: "UNKNOWN", costUsd: 0, problem: `Cannot read a run of kind ${kind}.` };
  const run = unlessDamaged(() => Run.open(workflow, project, runId));
  if (run instanceof DamagedEvidenceError) return { runId, kind, status: "DAMAGED", costUsd: 0, problem: run.message };
  // A pattern keeps its task in its request.
  const context = run.context as { task?: string; request?: { task?: string } };
  const task = context.task ?? context.request?.task;
  return { runId, kind, status: run.status, costUsd: usageOf(run.lines).costUsd, task: task && redact(task) };
}

export function runListText(runs: readonly ListedRun[], width: number): string {
  if (runs.length === 0) return "There are no runs yet.";
  const idWidth = runs.reduce((widest, { runId }) => Math.max(widest, runId.length), 0);
  const statusWidth = runs.reduce((widest, { status }) => Math.max(widest, status.length), 0);
  const rows = runs.map(({ runId, kind, status, current, costUsd, task, problem }) => {
    const about = printableLine(`${costUsd > 0 ? dollars(costUsd) : ""} ${task ?? kind}`);
    const room = Math.max(20, width - idWidth - statusWidth - 6);
    const padding = " ".repeat(statusWidth - status.length);
    return `${current ? "*" : " "} ${runId.padEnd(idWidth)}  ${statusWord(status)}${padding}  ${problem ?? fittedTo(room, about)}`;
  });
  const legend = "* is the current run. `crucible status` says whether its verdict still stands.";
  return [...rows, ...(runs.some(({ current }) => current) ? ["", legend] : [])].join("\n");
}
