// Makes evidence whole again from another copy of it: the local folders, a proof file, or git.
import { existsSync } from "node:fs";
import { join, relative } from "node:path";
import { currentRun, ifWhole, wholeAttempt } from "../evidence/current-run.ts";
import { prepareProofFolder } from "../evidence/folders.ts";
import { DamagedEvidenceError, unlessDamaged } from "../evidence/journal.ts";
import { PLACES } from "../evidence/layout.ts";
import { readProof } from "../evidence/record.ts";
import { parseProof } from "../evidence/proof/text.ts";
import { moveAside, unpack } from "../evidence/proof/unpack.ts";
import { journalPath, localFolders, proofPath } from "../evidence/run-ids.ts";
import { gitOrEmpty, toText } from "../git/git.ts";
import type { Project } from "../project/project.ts";
import { writeMissingProofs } from "./proof-writing.ts";
import { artifactGaps } from "./recorded-files.ts";
import { publishViews } from "./shared-views.ts";
import { verifyRun } from "./verify.ts";
import { replaceFile } from "../process/writing.ts";

/** A whole proof stands in for local evidence that was altered, and the other way round. Nothing is deleted. */
export async function mendProof(project: Project, name: string, movedAside: string[]): Promise<void> {
  const setAside = (path: string): void => void movedAside.push(moveAside(project, relative(project.root, path)));
  const path = proofPath(project, name);
  let proof = unlessDamaged(() => readProof(project, name));
  if (proof instanceof DamagedEvidenceError) {
    const shown = relative(project.root, path);
    const raw = await gitOrEmpty(project, ["cat-file", "blob", `HEAD:${shown}`]);
    const committed = ifWhole(() => parseProof(name, Buffer.from(raw, "latin1")));
    if (!committed && !existsSync(journalPath(project, name))) {
      throw new DamagedEvidenceError(
        `${proof.message} Restore ${shown} from git, or remove it and prove the work again.`,
      );
    }
    setAside(path);
    if (!committed) return;
    replaceFile(path, toText(raw));
    proof = committed;
  }
  prepareProofFolder(project.evidenceRoot);
  if (proof.format === 2) return void movedAside.push(...unpack(project, proof));
  for (const { run: id } of proof.runs) {
    const run = wholeAttempt(project, id);
    if (!run || artifactGaps(run).length > 0) localFolders(project, id).forEach(setAside);
  }
}

/** Writes its proof and its views, where they are missing. */
export async function mendCurrentRun(project: Project, wasMended: boolean): Promise<void> {
  const run = currentRun(project);
  if (!run) return;
  const verification = await verifyRun(run);
  await writeMissingProofs(project, verification.ok ? run.context.tree : undefined, run);
  if (wasMended || !existsSync(join(project.evidenceRoot, ...PLACES.report)))
    await publishViews(project, run, verification);
}
