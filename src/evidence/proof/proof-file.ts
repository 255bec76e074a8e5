import { readFileSync, statSync } from "node:fs";
import type { Project } from "../../project/project.ts";
import { prepareProofFolder, replaceFile } from "../folders.ts";
import { DamagedEvidenceError } from "../journal.ts";
import { proofPath } from "../run-ids.ts";
import { type Proof, parseProof } from "./text.ts";

const MOST_PROOF_BYTES = 256 * 1024 * 1024;

/** `name` is the id of the newest run that the file holds. */
export function readProof(project: Project, name: string): Proof {
  const path = proofPath(project, name);
  const stats = statSync(path, { throwIfNoEntry: false });
  if (stats?.isFile() && stats.size <= MOST_PROOF_BYTES) return parseProof(name, readFileSync(path));
  throw new DamagedEvidenceError(`The proof ${name}.proof is not a file of at most 256 MB.`);
}

/** It is read back first as a clone will, so that no proof is committed that could not be opened there. */
export function writeProof(project: Project, name: string, text: string): void {
  parseProof(name, Buffer.from(text));
  prepareProofFolder(project.evidenceRoot);
  replaceFile(proofPath(project, name), text);
}
