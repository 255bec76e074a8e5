import type { Contract } from "../../../machines/schemas/plan.ts";
import type { TreeChange } from "../../git/tree-changes.ts";
import type { Project } from "../../project/project.ts";
import { readPlace } from "../artifacts.ts";
import { openAttempt } from "../attempts.ts";
import { DamagedEvidenceError } from "../journal.ts";
import { PLACES } from "../layout.ts";
import { rootCommits } from "./contents.ts";

export interface ProofSummary {
  run: ReturnType<typeof openAttempt>;
  runId: string;
  task: string;
  contract?: Contract;
  baseTree: string;
  tree: string;
  /** For reading: it is redacted, and leaves out what `changes.md` lists. */
  patch: string;
  changes: TreeChange[];
  rootCommit: string | null;
}

/** Runs no git. Throws `DamagedEvidenceError` unless the run has a whole proof file. Whether it holds is the gate's to say. */
export function proofSummary(project: Project, runId: string): ProofSummary {
  const run = openAttempt(project, runId);
  if (!run.proof) throw new DamagedEvidenceError(`Run ${runId} has no proof file.`);
  const { task, plan, base, tree } = run.context;
  const { changes, rootCommit } = run.proof;
  const patch =
    readPlace({ id: runId, project, artifacts: run.artifacts, packedFiles: run.proof.files }, PLACES.diff) ?? "";
  return { run, runId, task, contract: plan?.contract, baseTree: base.tree, tree, patch, changes, rootCommit };
}

/** Whether the proof was made in a history that has nothing in common with this one. A shallow clone cannot tell. */
export async function isFromAnotherProject(
  project: Project,
  { rootCommit }: Pick<ProofSummary, "rootCommit">,
): Promise<boolean> {
  return rootCommit !== null && (await rootCommits(project))?.includes(rootCommit) === false;
}
