import { headCommit } from "../git/git.ts";
import type { Project } from "../project/project.ts";
import { scratchEnvironment, withScratchCheckout } from "../sandbox/scratch-checkout.ts";
import { type Pass, type PassOptions, runPass } from "./pass.ts";

export interface FrozenPassOptions extends Omit<PassOptions, "root"> {
  /** The kept tree that the checks run on. */
  tree: string;
  /** The kept tree from before the change, whose copy is `$BASE`. Without it, `$BASE` is a copy of `tree`. */
  baseTree?: string | undefined;
}

export interface FrozenPass extends Pass {
  /** Whether the sandbox confined the pass. One with `network: true` is confined in all but its connections. */
  sandboxed: boolean;
}

/** One pass of the checks on a copy of `tree`, with the git-ignored files as they are now. */
export async function runFrozenPass(
  project: Project,
  { tree, baseTree = tree, ...options }: FrozenPassOptions,
): Promise<FrozenPass> {
  const commit = await headCommit(project);
  return withScratchCheckout(project, { tree, commit }, async (root) => {
    const run = async (base: string): Promise<FrozenPass> => {
      const env = { ...scratchEnvironment(project, root), ...options.env, BASE: base };
      return { ...(await runPass({ ...options, root, env })), sandboxed: false };
    };
    const usesBase = /\bBASE\b/.test(JSON.stringify(options.contract));
    return usesBase ? withScratchCheckout(project, { tree: baseTree, commit }, run) : run(root);
  });
}
