import type { ForgeState } from "../../evidence/current-run.ts";
import { staleFiles } from "../../workspace/diff.ts";
import { fingerprint } from "../../workspace/fingerprint.ts";

const MOST_NAMED = 100;

/** The fingerprint now, and the files in which it differs from the tree that the run is judging. */
export async function presentTree({ project, context }: ForgeState): Promise<{ tree: string; changed: string[] }> {
  const tree = await fingerprint(project, { leftovers: context.leftovers });
  if (tree === context.tree) return { tree, changed: [] };
  return { tree, changed: (await staleFiles(project, context.tree, context.leftovers))?.slice(0, MOST_NAMED) ?? [] };
}
