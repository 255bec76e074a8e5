// Makes the local folders of a run from its proof, which in format 2 holds them.
import { existsSync, lstatSync, mkdirSync, renameSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { sha256 } from "../../hash.ts";
import { ensureStateFolder } from "../../git/checkout.ts";
import type { Project } from "../../project/project.ts";
import { NOT_IN_PROOF_SUFFIX, readPlainFile } from "../artifacts.ts";
import { prepareEvidenceRoot } from "../folders.ts";
import type { EarlierProof } from "../formats/earlier/proof.ts";
import { indexRun } from "../indexes.ts";
import { artifactsOf, DamagedEvidenceError, journalText, parseJournal } from "../journal.ts";
import type { RunState } from "../run.ts";
import { hasLocalFolder, JOURNAL, proofPath, runOfArtifact } from "../run-ids.ts";
import { readProof } from "../record.ts";

/** For whoever needs a run's files on disk, as seats do. A run that has local folders is left as it is. */
export async function ensureUnpacked({ id, project, proof, packedFiles }: RunState): Promise<void> {
  if (!proof || !packedFiles) return;
  prepareEvidenceRoot(project.evidenceRoot);
  unpack(project, proof);
  await indexRun(project.evidenceRoot, id);
}

/** Makes the run's local folders hold what its proof does. Nothing is deleted: returns where it moved the files that differed. */
export function unpack(project: Project, proof: EarlierProof): string[] {
  const journal = journalText(proof.rows);
  const artifacts = artifactsOf(parseJournal(proof.runId, journal).lines);
  const movedAside: string[] = [];
  // Some of the files are an earlier attempt's. With only those on disk, that attempt would look damaged.
  for (const owner of new Set([...artifacts.keys()].map((path) => ownerOf(project, proof, path)))) {
    const isPacked = owner < proof.runId && !hasLocalFolder(project, owner) && existsSync(proofPath(project, owner));
    const earlier = isPacked ? readProof(project, owner) : undefined;
    if (earlier?.format === 2) movedAside.push(...unpack(project, earlier));
  }
  const restore = (path: string, content: string | Buffer): void => {
    if (isInPlace(project, path, sha256(content), movedAside)) return;
    mkdirSync(dirname(join(project.root, path)), { recursive: true });
    writeFileSync(join(project.root, path), content, { flag: "wx" });
  };
  for (const [path, hash] of artifacts) {
    const content = proof.files.get(path);
    if (content) restore(path, content);
    else if (!isInPlace(project, path, hash, movedAside)) {
      restore(path + NOT_IN_PROOF_SUFFIX, `The proof keeps only this file's SHA-256: ${hash}\n`);
    }
  }
  restore(`${project.config.evidenceDir}/runs/${proof.runId}/${JOURNAL}`, journal);
  return movedAside;
}

function ownerOf(project: Project, { runId }: EarlierProof, path: string): string {
  const owner = runOfArtifact(project, path);
  if (owner !== undefined) return owner;
  throw new DamagedEvidenceError(
    `The proof of run ${runId} names ${JSON.stringify(path)}, which is in no run's folder under ${project.config.evidenceDir}/.`,
  );
}

/** Whether the file is there with this hash. If not, whatever stands at its place or in the way to it is moved aside. */
function isInPlace(project: Project, path: string, hash: string, movedAside: string[]): boolean {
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

/** Moves a project-relative path into a folder of private state that is named for this command's start, and returns where it went. */
export function moveAside(project: Project, path: string): string {
  const target = `.crucible/state/moved-aside/${new Date(performance.timeOrigin).toISOString().replace(/[-:]/g, "")}/${path}`;
  ensureStateFolder(project);
  mkdirSync(dirname(join(project.root, target)), { recursive: true });
  renameSync(join(project.root, path), join(project.root, target));
  return target;
}
