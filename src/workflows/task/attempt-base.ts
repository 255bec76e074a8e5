// What the next attempt at a task is measured from, once history may have moved under it.
import type { Base } from "../../../machines/forge/records.ts";
import { type ForgeState, wholeAttempt } from "../../evidence/current-run.ts";
import { UserError } from "../../errors.ts";
import { renewalOf } from "../../gate/branch/renewal.ts";
import { unmergedSince } from "../../gate/branch/unmerged.ts";
import { gateFailures } from "../../gate/gate.ts";
import { hasTree, keptTreeOf, treeOfRef } from "../../git/tree-store.ts";
import { readPosition } from "../../git/trunk.ts";
import type { Project } from "../../project/project.ts";
import { lastShared } from "../../git/git.ts";
import { withChanges } from "../../gate/branch/comparison.ts";

interface AttemptBase {
  base: Base;
  /** `renewed`: the base holds the work that was proved. `anew`: it no longer does, though the last attempt's did. */
  change?: "renewed" | "anew";
}

export async function attemptBase(previous: ForgeState, tree: string, mayRenew: boolean): Promise<AttemptBase> {
  const { project, context } = previous;
  const { renews } = context.inherited;
  const proved = previous.status === "COMPLETE" ? previous : renews && wholeAttempt(project, renews.runId);
  if (proved && gateFailures(proved).length === 0) {
    const renewal = mayRenew ? await renewalOf(proved, tree) : undefined;
    if (renewal?.hasMoved) return { base: renewal.base, change: "renewed" };
  } else if (renews) {
    // The verdict that was renewed is damaged, or now falls short of the config, so all of the work is judged again.
    const commit = await unmergedSince(project);
    return { base: { tree: await keptTreeOf(project, commit), commit }, change: "anew" };
  }
  return { base: await alongWithTrunk(project, await recovered(project, context.base)) };
}

/** Another clone lacks this checkout's kept trees, but has the commit that the task started from. */
async function recovered(project: Project, base: Base): Promise<Base> {
  if (await hasTree(project, base.tree)) return base;
  const rebuilt = base.commit === null ? undefined : await treeOfRef(project, base.commit).catch(() => undefined);
  if (rebuilt) return rebuilt;
  throw new UserError(
    'The tree that this task started from is not in this clone. Prove the work with: crucible prove "<task>" --base <ref before the work>',
  );
}

/** After a rebase or a merge of the trunk, the base gains what the trunk did, so that the diff is still the task's own. */
async function alongWithTrunk(project: Project, base: Base): Promise<Base> {
  const { forkPoint } = readPosition(project);
  const before = forkPoint && base.commit && (await lastShared(project, base.commit, forkPoint));
  if (!forkPoint || !before || before === forkPoint) return base;
  const tree = await withChanges(project, base.tree, { base: before, commit: forkPoint }, "theirs");
  return { tree, commit: forkPoint };
}
