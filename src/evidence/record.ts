// Finds what this checkout has of a run: its local journal, a proof file, or both.
import { readFileSync, statSync } from "node:fs";
import type { Project } from "../project/project.ts";
import type { EarlierProof } from "./formats/earlier/proof.ts";
import { readEarlierFormat } from "./formats/earlier/read.ts";
import type { StoredRun } from "./formats/stored-run.ts";
import {
  artifactsOf,
  DamagedEvidenceError,
  FORMAT_VERSION,
  hashOfRow,
  type Journal,
  journalText,
  parseJournal,
} from "./journal.ts";
import { runOfProof } from "./proof/to-run.ts";
import { hasLocalFolder, isAttempt, journalPath, proofHolding, proofPath } from "./run-ids.ts";
import { parseProof, type Proof } from "./proof/text.ts";
import { ifReadable } from "../process/if-readable.ts";

const MOST_PROOF_BYTES = 256 * 1024 * 1024;

interface RunRecord extends Journal {
  /** Whether bytes follow the whole lines. */
  isTorn: boolean;
  /** Absent for a journal in the present format, which is folded instead. */
  stored?: StoredRun;
  proofFile?: string;
  /** Only in format 2, whose proof holds the journal and its files. */
  proof?: EarlierProof;
  packedFiles?: ReadonlyMap<string, Buffer>;
}

/** A damaged proof damages every run in it, whole local folders or not: a clone would have nothing else. */
export function readRecord(project: Project, id: string): RunRecord {
  const name = isAttempt(id) ? proofHolding(project, id) : undefined;
  const held = name === undefined ? undefined : readProof(project, name);
  const proofFile = name && proofPath(project, name);
  const isProofAlone = held !== undefined && !hasLocalFolder(project, id);
  const proved = held?.format === 3 ? held.runs.find(({ run }) => run === id) : undefined;
  if (proved && isProofAlone) return { lines: [], wholeBytes: 0, isTorn: false, stored: runOfProof(proved), proofFile };

  const proof = held?.format === 2 ? held : undefined;
  const packedFiles = isProofAlone ? proof?.files : undefined;
  const read = (): string => readFileSync(journalPath(project, id), "utf8");
  const text = proof && isProofAlone ? journalText(proof.rows) : ifReadable(read, ["ENOENT", "ENOTDIR", "EISDIR"]);
  if (text === undefined) throw new DamagedEvidenceError(`The journal of run ${id} is missing.`);
  const { lines, wholeBytes } = parseJournal(id, text);
  const last = lines.at(-1);
  if (!last) throw new DamagedEvidenceError(`The journal of run ${id} has lost lines.`);
  const record = { lines, wholeBytes, isTorn: Buffer.byteLength(text) > wholeBytes + 1 };
  const isComplete = last.event.type === "run.completed";
  // A proof of format 2 was written just before the completing line, so a crash could leave the journal one line short.
  const isProved = proof ? hashOfRow(proof.rows.at(isComplete ? -1 : -2) ?? "") === last.hash : isComplete;
  if (held && !isProved)
    throw new DamagedEvidenceError(`The journal of run ${id} is not the one that its proof file holds.`);
  if (last.v === FORMAT_VERSION) return { ...record, proofFile };
  const stored = readEarlierFormat({ id, project, artifacts: artifactsOf(lines), packedFiles }, lines);
  return { ...record, stored, ...(isComplete && { proofFile, proof, packedFiles }) };
}

/** `name` is the id of the newest run that the file holds. */
export function readProof(project: Project, name: string): Proof {
  const path = proofPath(project, name);
  const stats = statSync(path, { throwIfNoEntry: false });
  if (stats?.isFile() && stats.size <= MOST_PROOF_BYTES) return parseProof(name, readFileSync(path));
  throw new DamagedEvidenceError(`The proof ${name}.proof is not a file of at most 256 MB.`);
}
