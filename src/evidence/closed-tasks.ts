// A refused run's journal takes no more lines, so abandoning its task is recorded in a note of its own.
import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { ensureStateFolder, type Project } from "../project/project.ts";
import { prepareProofFolder, PROOF_FOLDER } from "./folders.ts";

/** `isShared` where a proof names the refusal: every clone must then learn of this, so the note is one to commit. */
export function closeTask(project: Project, refusedRunId: string, { isShared }: { isShared: boolean }): void {
  if (isShared) prepareProofFolder(project.evidenceRoot);
  else ensureStateFolder(project);
  const [shared, local] = notesOf(project, refusedRunId);
  const note = isShared ? shared : local;
  mkdirSync(dirname(note), { recursive: true });
  writeFileSync(note, `The user abandoned the task that run ${refusedRunId} refused.\n`);
}

export function isClosed(project: Project, refusedRunId: string): boolean {
  return notesOf(project, refusedRunId).some((note) => existsSync(note));
}

function notesOf({ evidenceRoot, stateRoot }: Project, runId: string): [shared: string, local: string] {
  return [join(evidenceRoot, PROOF_FOLDER, `${runId}.abandoned`), join(stateRoot, "abandoned", runId)];
}
