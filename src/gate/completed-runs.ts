import type { Facts } from "../../machines/schemas/facts.ts";
import { openAttempt } from "../evidence/attempts.ts";
import type { ForgeState } from "../evidence/current-run.ts";
import { DamagedEvidenceError, unlessDamaged } from "../evidence/journal.ts";
import { eachRunId, isAttempt } from "../evidence/run-ids.ts";
import type { Project } from "../project/project.ts";
import { runFacts } from "./facts.ts";

export interface CompletedRun {
  runId: string;
  run: ForgeState;
  facts: Facts;
}

/** Nobody can say what its verdict was. */
export interface DamagedRun {
  runId: string;
  damage: string;
}

/**
 * The completed attempts in this checkout, of any format, local or in proof files, and of whichever branch. They come newest
 * first, and each is opened only when it is reached and wanted. Whether one still holds is the gate's to say.
 */
export function* completedRuns(
  project: Project,
  isWanted: (runId: string) => boolean = () => true,
): Generator<CompletedRun | DamagedRun> {
  for (const runId of eachRunId(project)) {
    if (!isAttempt(runId) || !isWanted(runId)) continue;
    const run = unlessDamaged(() => openAttempt(project, runId));
    if (run instanceof DamagedEvidenceError) yield { runId, damage: run.message };
    else if (run.status === "COMPLETE") yield { runId, run, facts: runFacts(run) };
  }
}
