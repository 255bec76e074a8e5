import type { ForgeState } from "../../evidence/current-run.ts";
import { withWorkingTree } from "../../git/working-tree.ts";

const MOST_NAMED = 100;

/** The fingerprint now, and the files in which it differs from the tree that the run is judging. */
export function presentTree({ project, context }: ForgeState): Promise<{ tree: string; changed: string[] }> {
  return withWorkingTree(project, async (working) => {
    const tree = await working.fingerprint(context.leftovers);
    return { tree, changed: (await working.changedSince(context.tree, context.leftovers))?.slice(0, MOST_NAMED) ?? [] };
  });
}
