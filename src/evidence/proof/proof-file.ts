import { closeSync, fsyncSync, openSync, readFileSync, renameSync, rmSync, statSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { UserError } from "../../errors.ts";
import type { Project } from "../../project/project.ts";
import { prepareProofFolder } from "../folders.ts";
import type { ProofContents } from "../formats/v2/proof-text.ts";
import { parseProof } from "../formats/v2/read-proof.ts";
import { proofText } from "../formats/v2/write-proof.ts";
import { DamagedEvidenceError } from "../journal.ts";
import { proofPath } from "../run-ids.ts";

const MOST_PROOF_BYTES = 256 * 1024 * 1024;

/** Undefined if the run has no proof file in this checkout. */
export function readProof(project: Project, runId: string): ProofContents | undefined {
  const path = proofPath(project, runId);
  const stats = statSync(path, { throwIfNoEntry: false });
  if (!stats) return undefined;
  if (!stats.isFile() || stats.size > MOST_PROOF_BYTES) {
    throw new DamagedEvidenceError(`The proof of run ${runId} is not a file of at most 256 MB.`);
  }
  return parseProof(runId, readFileSync(path));
}

/** All or nothing, and on the disk when it returns. */
export function writeProof(project: Project, proof: ProofContents): void {
  const bytes = Buffer.from(proofText(proof));
  if (bytes.length > MOST_PROOF_BYTES) {
    throw new UserError(`The proof of run ${proof.runId} would be over the limit of 256 MB. Split the task.`);
  }
  // Read back as a clone will, so that no proof is committed that could not be opened there.
  if (parseProof(proof.runId, bytes).rows.at(-1) !== proof.rows.at(-1)) {
    throw new Error(`The proof of run ${proof.runId} would not give its journal back`);
  }
  const path = proofPath(project, proof.runId);
  const unfinished = `${path}.crucible-tmp`;
  prepareProofFolder(project.evidenceRoot);
  rmSync(unfinished, { force: true });
  writeFileSync(unfinished, bytes, { flush: true });
  renameSync(unfinished, path);
  const folder = openSync(dirname(path), "r");
  try {
    fsyncSync(folder);
  } finally {
    closeSync(folder);
  }
}
