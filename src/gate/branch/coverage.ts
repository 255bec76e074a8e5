import type { FileVersion } from "../../git/file-versions.ts";
import type { Config } from "../../../machines/schemas/config.ts";
import { runIdsIn } from "../../evidence/committed-runs.ts";
import { fingerprintOn } from "../../git/fingerprint.ts";
import { type PrivateIndex, withPrivateIndex } from "../../git/private-index.ts";
import { treeOfCommit } from "../../git/tree-store.ts";
import type { Project } from "../../project/project.ts";
import { rawPathOf, treeChanges } from "../../git/tree-changes.ts";
import { type ChainSearch, searchChains } from "./chain.ts";
import { linksTo, type BranchProof, proofsSince, type RejectedProof } from "./proofs.ts";

export interface FileCoverage extends ChainSearch {
  path: string;
  rawPath: string;
  present: FileVersion | undefined;
}

/** Each file that differs between two trees. It is covered if a chain of the proofs leads `toGoal`. */
export async function fileCoverage(
  index: PrivateIndex,
  from: string,
  to: string,
  proofs: BranchProof[],
): Promise<FileCoverage[]> {
  const files: FileCoverage[] = [];
  for (const change of await treeChanges(index, from, to)) {
    const rawPath = rawPathOf(change);
    const search = await searchChains(index, change.before, linksTo(rawPath, proofs), change.after);
    files.push({ ...search, path: change.path, rawPath, present: change.after });
  }
  return files;
}

export function uncoveredAmong(files: FileCoverage[]): FileCoverage[] {
  return files.filter(({ toGoal }) => !toGoal);
}

export interface CoverageRequest {
  /** The commit that the work is counted from. */
  base: string;
  /** The work, as a commit or as a kept tree. By default it is the working tree. */
  commit?: string;
  tree?: string;
  /** `committed` counts what a clone would: the proofs that `commit` holds, or else those in the working folder. */
  source?: "local" | "committed" | "both";
  /** What each run must satisfy. By default the config of `base` and the present one. */
  configs?: () => Promise<Config[]>;
}

export interface Coverage {
  changed: string[];
  /** The files that are not as the runs leave them. */
  uncovered: string[];
  /** Those among them that the work leaves as they were, though a run was judged with a change to them. */
  lacking: string[];
  /** The runs that count, oldest first. */
  proofs: BranchProof[];
  rejected: RejectedProof[];
}

export async function coverageOf(project: Project, request: CoverageRequest): Promise<Coverage> {
  const { base, commit, source, configs } = request;
  const found = await proofsSince(project, base, { configs });
  const committed = commit && source === "committed" ? runIdsIn(project, commit) : undefined;
  const proofs = found.proofs.filter(({ run }) => !committed || committed.has(run.id));
  const files = await withPrivateIndex(project, {}, async (index) => {
    const tree =
      request.tree ?? (await (commit ? treeOfCommit(project, index, commit) : fingerprintOn(project, index)));
    return fileCoverage(index, await treeOfCommit(project, index, base), tree, proofs);
  });
  const uncovered = uncoveredAmong(files).map(({ path }) => path);
  return { ...found, proofs, changed: files.map(({ path }) => path), uncovered, lacking: [] };
}
