import { evidenceAudit } from "../../../machines/evidence-audit.ts";
import { PATTERNS, review } from "../../../machines/patterns/machines.ts";
import type { Workflow } from "../../../machines/workflow.ts";
import { ifWhole } from "../../evidence/current-run.ts";
import { Run } from "../../evidence/run.ts";
import { kindOfRun, newestRunId } from "../../evidence/run-ids.ts";
import type { Project } from "../../project/project.ts";
import { dismissConfirmed } from "./confirmed.ts";

type AbandonableEvent = { type: string; reason?: string };

const NEVER_CURRENT: Workflow<unknown, AbandonableEvent>[] = [...PATTERNS, evidenceAudit];

/**
 * The newest run, if it is a pattern or an evidence audit that has not finished. A damaged one is passed over, or it would
 * stand between the user and the forge for good.
 */
export function unfinishedPattern(project: Project): Run<unknown, AbandonableEvent> | undefined {
  const id = newestRunId(project) ?? "";
  const workflow = NEVER_CURRENT.find(({ kind }) => kind === kindOfRun(id));
  const run = workflow && ifWhole(() => Run.open(workflow, project, id));
  return run?.finished ? undefined : run;
}

/** Gives up the newest run if it is an unfinished pattern. If it is a `ship`, dismisses the confirmed findings that held it. */
export async function abandonPattern(
  project: Project,
  reason: string,
): Promise<{ runId: string; dismissed: number } | undefined> {
  const runId = newestRunId(project) ?? "";
  if (await unfinishedPattern(project)?.append({ event: { type: "run.abandoned", reason } }))
    return { runId, dismissed: 0 };
  const run = kindOfRun(runId) === review.kind ? ifWhole(() => Run.open(review, project, runId)) : undefined;
  const dismissed = run?.context.request.command === "ship" ? dismissConfirmed(run) : 0;
  return dismissed > 0 ? { runId, dismissed } : undefined;
}
