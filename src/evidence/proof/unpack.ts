import { lstatSync, mkdirSync, renameSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { sha256 } from "../../hash.ts";
import { ensureStateFolder, type Project } from "../../project/project.ts";
import { NOT_IN_PROOF_SUFFIX, readPlainFile } from "../artifacts.ts";
import { EVIDENCE_FOLDERS, prepareEvidenceRoot } from "../folders.ts";
import type { Proof } from "../formats/v2/proof-text.ts";
import { indexRun } from "../indexes.ts";
import { artifactsOf, DamagedEvidenceError, journalText, parseJournal } from "../journal.ts";
import type { RunState } from "../run.ts";
import { hasLocalFolder, isRunId, JOURNAL } from "../run-ids.ts";
import { readProof } from "./proof-file.ts";

/** Project-relative paths. */
export interface Unpacked {
  written: string[];
  /** Where each file that differed from the proof went. */
  movedAside: string[];
}

/** For whoever needs a run's files on disk, as seats do. A run that has local folders is left as it is. */
export async function ensureUnpacked({ project, proof, packedFiles }: RunState): Promise<void> {
  if (proof && packedFiles) await unpack(project, proof);
}

/** Makes the run's local folders hold what its proof does. Nothing is deleted. */
export async function unpack(project: Project, proof: Proof): Promise<Unpacked> {
  const journal = journalText(proof.rows);
  const artifacts = artifactsOf(parseJournal(proof.runId, journal).lines);
  const owners = new Set([proof.runId, ...[...artifacts.keys()].map((path) => ownerOf(project, proof.runId, path))]);
  const result: Unpacked = { written: [], movedAside: [] };
  prepareEvidenceRoot(project.evidenceRoot);
  // Some of the files are an earlier attempt's. With only those on disk, that attempt would look damaged.
  for (const owner of owners) {
    const earlier = owner < proof.runId && !hasLocalFolder(project, owner) ? readProof(project, owner) : undefined;
    if (earlier) result.written.push(...(await unpack(project, earlier)).written);
  }
  const restore = (path: string, content: string | Buffer): void => {
    if (isInPlace(project, path, sha256(content), result)) return;
    mkdirSync(dirname(join(project.root, path)), { recursive: true });
    writeFileSync(join(project.root, path), content, { flag: "wx" });
    result.written.push(path);
  };
  for (const [path, hash] of artifacts) {
    const content = proof.files.get(path);
    if (content) restore(path, content);
    else if (!isInPlace(project, path, hash, result)) {
      restore(path + NOT_IN_PROOF_SUFFIX, `The proof keeps only this file's SHA-256: ${hash}\n`);
    }
  }
  restore(`${project.config.evidenceDir}/runs/${proof.runId}/${JOURNAL}`, journal);
  if (result.written.length > 0) for (const owner of owners) await indexRun(project.evidenceRoot, owner);
  return result;
}

/** A proof may come from anyone, so it may name nothing but files inside a run's own folders. */
function ownerOf({ config }: Project, runId: string, path: string): string {
  const [folder = "", owner = "", ...names] = path.slice(config.evidenceDir.length + 1).split("/");
  const isPlain = names.length > 0 && names.every((name) => !/^\.{0,2}$|^\.git$|\0/i.test(name));
  const isInEvidence = path.startsWith(`${config.evidenceDir}/`) && Object.hasOwn(EVIDENCE_FOLDERS, folder);
  if (isInEvidence && isRunId(owner) && isPlain) return owner;
  throw new DamagedEvidenceError(
    `The proof of run ${runId} names ${JSON.stringify(path)}, which is in no run's folder under ${config.evidenceDir}/.`,
  );
}

/** Whether the file is there with this hash. If not, whatever stands at its place or in the way to it is moved aside. */
function isInPlace(project: Project, path: string, hash: string, { movedAside }: Unpacked): boolean {
  const { evidenceDir } = project.config;
  let reached = evidenceDir;
  for (const name of path.slice(evidenceDir.length + 1).split("/")) {
    reached += `/${name}`;
    const stats = lstatSync(join(project.root, reached), { throwIfNoEntry: false });
    if (!stats) return false;
    if (reached !== path && stats.isDirectory()) continue;
    const content = reached === path ? readPlainFile(join(project.root, path)) : undefined;
    if (content && sha256(content) === hash) return true;
    break;
  }
  movedAside.push(moveAside(project, reached));
  return false;
}

/** Moves a project-relative path into private state, and returns where it went. */
export function moveAside(project: Project, path: string): string {
  const target = `.crucible/state/moved-aside/${new Date().toISOString().replace(/[-:]/g, "")}/${path}`;
  ensureStateFolder(project);
  mkdirSync(dirname(join(project.root, target)), { recursive: true });
  renameSync(join(project.root, path), join(project.root, target));
  return target;
}
