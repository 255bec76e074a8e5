// A refused run's journal takes no more lines, so abandoning its task is recorded in a note of its own.
import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { ensureStateFolder } from "../git/checkout.ts";
import type { Project } from "../project/project.ts";
import { PROOF_FOLDER } from "./folders.ts";

export function closeTask(project: Project, refusedRunId: string): void {
  const note = join(ensureStateFolder(project), "abandoned", refusedRunId);
  mkdirSync(dirname(note), { recursive: true });
  writeFileSync(note, `The user abandoned the task that run ${refusedRunId} refused.\n`);
}

/** In format 2 the note could lie beside the proofs. */
export function isClosed({ evidenceRoot, stateRoot }: Project, runId: string): boolean {
  return [join(stateRoot, "abandoned", runId), join(evidenceRoot, PROOF_FOLDER, `${runId}.abandoned`)].some(existsSync);
}
