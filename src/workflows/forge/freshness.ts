import type { ForgeState } from "../../evidence/current-run.ts";
import { withGlance } from "../../git/glance.ts";

const MOST_NAMED = 100;

/** The fingerprint now, and the files in which it differs from the tree that the run is judging. */
export function presentTree({ project, context }: ForgeState): Promise<{ tree: string; changed: string[] }> {
  return withGlance(project, async (glance) => {
    const { tree } = await glance.snapshot(context.leftovers);
    return { tree, changed: (await glance.changedSince(context.tree, context.leftovers))?.slice(0, MOST_NAMED) ?? [] };
  });
}
