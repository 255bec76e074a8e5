import type { Leftovers } from "../../machines/schemas/results.ts";
import { revList, unlessGitFails } from "./git.ts";
import { withPrivateIndex } from "./private-index.ts";
import type { Checkout } from "./checkout.ts";
import { fingerprintOn } from "./fingerprint.ts";
import { treeChanges } from "./tree-changes.ts";
import { treeOfCommit } from "./tree-store.ts";

const COMMITS_SEARCHED = 10;

/** One look at the working tree, shared by the questions of one decision. The project is only read. */
export interface WorkingTree {
  /** Only a verdict of format 1 has leftovers. */
  fingerprint(leftovers?: Leftovers): Promise<string>;
  /** What changed since the fingerprint `tree` was taken, or undefined if that tree is nowhere to be found. */
  changedSince(tree: string, leftovers?: Leftovers): Promise<string[] | undefined>;
}

/** Nothing that was seen outlives `use`, which must not itself change the working tree. */
export function withWorkingTree<T>(project: Checkout, use: (workingTree: WorkingTree) => Promise<T>): Promise<T> {
  return withPrivateIndex(project, {}, (index) => {
    const taken = new Map<string, Promise<string>>();
    const fingerprint = (leftovers: Leftovers = {}): Promise<string> => {
      const key = JSON.stringify(leftovers);
      const result = taken.get(key) ?? fingerprintOn(index.another(), leftovers);
      taken.set(key, result);
      return result;
    };
    const changedSince: WorkingTree["changedSince"] = async (tree, leftovers = {}) => {
      const now = await fingerprint(leftovers);
      // A clone has no store, but the commit that added a run's evidence usually holds the code that the run judged.
      const search = [`--max-count=${COMMITS_SEARCHED}`, "HEAD", "--", `:(literal)${project.config.evidenceDir}`];
      let changes = await unlessGitFails(treeChanges(index, tree, now));
      for (const commit of changes ? [] : await revList(project, search)) {
        if ((await treeOfCommit(index, commit, leftovers)) !== tree) continue;
        changes = await treeChanges(index, tree, now);
        break;
      }
      return changes?.map(({ path }) => path);
    };
    // Git must be done with the folder before it is removed.
    return use({ fingerprint, changedSince }).finally(() => Promise.allSettled(taken.values()));
  });
}
