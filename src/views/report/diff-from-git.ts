import type { ForgeState } from "../../evidence/current-run.ts";
import { redact } from "../../evidence/redaction.ts";
import { runFacts } from "../../gate/facts.ts";
import { unlessGitFails } from "../../git/git.ts";
import { type FilePatch, filePatches } from "../../git/patch-rows.ts";
import { readPatches } from "../../git/patches.ts";
import { type TreeChange, treeChanges } from "../../git/tree-changes.ts";
import { readPosition } from "../../git/trunk.ts";

/**
 * The diff of a run that has only its proof, made from the blob ids. A version that was never committed, or was rebased
 * away, is not in git. Such a file is shown as the branch changes it, and is named in `ofBranch`.
 */
export async function diffFromGit(run: ForgeState): Promise<{ files: FilePatch[]; ofBranch: string[] }> {
  const { project } = run;
  const { changes = [], base } = runFacts(run);
  const filesOf = async (wanted: TreeChange[]): Promise<FilePatch[]> => {
    const patches = [...(await readPatches(project, undefined, wanted, {})).values()];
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
