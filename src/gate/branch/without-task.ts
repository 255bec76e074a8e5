import type { Contract } from "../../../machines/schemas/plan.ts";
import { openAttempt } from "../../evidence/attempts.ts";
import { treeWith, type FileVersion, versionsIn } from "../../git/file-versions.ts";
import { withPrivateIndex } from "../../git/private-index.ts";
import type { Project } from "../../project/project.ts";
import { undo } from "./chain.ts";
import { attemptIdsOf, isProof, readProofs } from "./proofs.ts";

/**
 * The `$BASE` for a proved task's criteria on a later tree: that tree less the task's patch, so that the two still differ by
 * the task alone. Undefined where the criteria do not ask for one.
 */
export async function baseForProvedTask(
  project: Project,
  { runId, contract }: { runId: string; contract: Contract },
  tree: string,
): Promise<string | undefined> {
  if (!/\bBASE\b/.test(JSON.stringify(contract))) return undefined;
  const ids = attemptIdsOf(openAttempt(project, runId)).filter((id) => isProof(project, id));
  const { proofs } = await readProofs(project, ids.reverse(), []);
  // An attempt that renews none holds all of the task's change up to then.
  const whole = proofs.findIndex(({ run }) => !run.context.inherited.renews);
  return withPrivateIndex(project, { keep: true }, async (index) => {
    const versionOf = await versionsIn(index, tree);
    const undone = new Map<string, FileVersion | undefined>();
    for (const [path, link] of proofs.slice(0, whole + 1).flatMap(({ links }) => [...links])) {
      undone.set(path, await undo(index, link, undone.has(path) ? undone.get(path) : versionOf(path)));
    }
    return treeWith(index, tree, undone);
  });
}
