import { redact } from "../../evidence/redaction.ts";
import type { BranchStanding } from "../../gate/branch/standing.ts";
import { uncoveredBase } from "../../gate/branch/uncovered-base.ts";
import { diffTrees } from "../../git/diff.ts";
import { fingerprint } from "../../git/fingerprint.ts";
import { type FilePatch, filePatches } from "../../git/patch-rows.ts";
import { keptTreeOf } from "../../git/tree-store.ts";
import type { Project } from "../../project/project.ts";

/** The part of a branch's change that no proof covers. */
export interface UncoveredChange {
  /** From each file as it was last proved. */
  files: FilePatch[];
  /** Those that have no lines to show, such as a picture. */
  others: string[];
}

export async function uncoveredChange(
  project: Project,
  { base: commit, uncovered }: BranchStanding,
): Promise<UncoveredChange | undefined> {
  if (uncovered.length === 0) return undefined;
  const [start, tree] = await Promise.all([keptTreeOf(project, commit), fingerprint(project, { keep: true })]);
  const proved = await uncoveredBase(project, { mark: { commit, tree: start }, tree });
  const diff = await diffTrees(project, proved.tree, tree);
  const files = filePatches(redact(diff.files.map(({ patch = "" }) => patch).join("")));
  const shown = new Set(files.map(({ path }) => path));
  return { files, others: uncovered.filter((path) => !shown.has(path)).map((path) => redact(path)) };
}
