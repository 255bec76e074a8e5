// The diffs that no run has stored, made from git.
import type { ForgeState } from "../../evidence/current-run.ts";
import { redact } from "../../evidence/redaction.ts";
import type { BranchStanding } from "../../gate/branch/standing.ts";
import { uncoveredBase } from "../../gate/branch/uncovered-base.ts";
import { runFacts } from "../../gate/facts.ts";
import { diffTrees } from "../../git/diff.ts";
import { fingerprint } from "../../git/fingerprint.ts";
import { unlessGitFails } from "../../git/git.ts";
import { type FilePatch, filePatches } from "../../git/patch-rows.ts";
import { readPatches } from "../../git/patches.ts";
import { type TreeChange, treeChanges } from "../../git/tree-changes.ts";
import { keptTreeOf } from "../../git/tree-store.ts";
import { readPosition } from "../../git/trunk.ts";
import type { Project } from "../../project/project.ts";
import { withPrivateIndex } from "../../git/private-index.ts";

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

/**
 * The diff of a run that has only its proof, made from the blob ids. A version that was never committed, or was rebased
 * away, is not in git. Such a file is shown as the branch changes it, and is named in `ofBranch`.
 */
export async function diffFromGit(run: ForgeState): Promise<{ files: FilePatch[]; ofBranch: string[] }> {
  const { project } = run;
  const { changes = [], base } = runFacts(run);
  const filesOf = async (wanted: TreeChange[]): Promise<FilePatch[]> => {
    const patches = [...(await withPrivateIndex(project, {}, (index) => readPatches(index, wanted))).values()];
    return filePatches(redact(patches.map((found) => ("patch" in found ? found.patch : "")).join("")));
  };
  const exact = await filesOf(changes);
  const missing = new Set(changes.map(({ path }) => path));
  for (const { path } of exact) missing.delete(path);
  const from = missing.size > 0 && (readPosition(project).forkPoint ?? base.commit);
  const since = (from && (await unlessGitFails(treeChanges(project, from, "HEAD")))) || [];
  const others = await filesOf(since.filter(({ path }) => missing.has(path)));
  return { files: [...exact, ...others], ofBranch: others.map(({ path }) => path) };
}
