import { evidenceAudit } from "../../../machines/evidence-audit.ts";
import { PATTERNS } from "../../../machines/patterns/machines.ts";
import type { Workflow } from "../../../machines/workflow.ts";
import { DamagedEvidenceError } from "../../evidence/journal.ts";
import { Run } from "../../evidence/run.ts";
import { kindOfRun, listRunIds } from "../../evidence/run-ids.ts";
import type { Project } from "../../project/project.ts";

type AnyEvent = { type: string; reason?: string };

const NEVER_CURRENT: Workflow<unknown, AnyEvent>[] = [...PATTERNS, evidenceAudit];

/**
 * The newest run, if it is a pattern or an evidence audit that has not finished. A damaged one is passed over, or it would
 * stand between the user and the forge for good.
 */
export function unfinishedPattern(project: Project): Run<unknown, AnyEvent> | undefined {
  const [id = ""] = listRunIds(project);
  const workflow = NEVER_CURRENT.find(({ kind }) => kind === kindOfRun(id));
  try {
    const run = workflow && Run.open(workflow, project, id);
    return run?.finished ? undefined : run;
  } catch (error) {
    if (error instanceof DamagedEvidenceError) return undefined;
    throw error;
  }
}
