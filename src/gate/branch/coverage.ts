import type { FileVersion } from "../../git/file-versions.ts";
import type { PrivateIndex } from "../../git/private-index.ts";
import { rawPathOf, treeChanges } from "../../git/tree-changes.ts";
import { type ChainSearch, searchChains } from "./chain.ts";
import { linksTo, type BranchProof } from "./proofs.ts";

export interface FileCoverage extends ChainSearch {
  path: string;
  rawPath: string;
  present: FileVersion | undefined;
}

/** Each file that differs between two trees. It is covered if a chain of the proofs leads `toGoal`. */
export async function coverageOf(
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
