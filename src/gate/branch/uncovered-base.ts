// What is left to prove, as a base tree: the present one, less whatever no run covers.
import type { Config } from "../../../machines/schemas/config.ts";
import type { Base } from "../../../machines/forge/records.ts";
import { storedAmong, treeWith } from "../../git/file-versions.ts";
import { keptTreeOf } from "../../git/tree-store.ts";
import { readPosition } from "../../git/trunk.ts";
import { underTrunkConfig } from "../../project/committed-config.ts";
import type { Project } from "../../project/project.ts";
import { type Comparison, comparing } from "./comparison.ts";
import { type FileCoverage, filesOf, isCovered } from "./coverage.ts";
import { proofsOf } from "./proofs.ts";
import { bringsConfig } from "./setup-files.ts";
import { requireHistory } from "../../git/history.ts";

export interface Work {
  /** Where the work began. What lies before it is not asked about. By default where the branch left the trunk, or HEAD. */
  mark?: Base;
  /** A kept tree. By default the working tree as it is now. */
  tree?: string;
}

/** A proof of the diff from it continues each file's chain. */
export async function uncoveredBase(project: Project, { mark, tree }: Work & { tree: string }): Promise<Base> {
  const from = mark ?? (await startOfWork(project));
  if (from.tree === tree) return from;
  return comparing(project, { base: from.commit, from: from.tree, tree, keep: true }, async (comparison) => {
    const { proofs } = await proofsOf(comparison, mark ? undefined : () => configsForRun(project));
    if (proofs.length === 0 && !bringsConfig(comparison)) return from;
    return { tree: await provedTree(comparison, await filesOf(comparison, proofs)), commit: from.commit };
  });
}

/** The compared tree, with these files as the runs leave them. The comparison must be one that keeps. */
export async function provedTree({ index, sides }: Comparison, files: FileCoverage[]): Promise<string> {
  const open = files.filter((file) => !isCovered(file));
  const isStored = await storedAmong(
    index,
    open.map(({ chain }) => chain.end),
  );
  const proved = new Map(open.map(({ path, before, chain }) => [path, isStored(chain.end) ? chain.end : before]));
  return treeWith(index, sides.tree, proved);
}

/** What a new run would be held to, and so what it could make up for. */
export async function configsForRun(project: Project): Promise<Config[]> {
  return [(await underTrunkConfig(project)).config];
}

async function startOfWork(project: Project): Promise<Base> {
  const { head, trunk, forkPoint } = readPosition(project);
  if (!forkPoint && trunk && head.branch !== null && head.branch !== trunk.name)
    await requireHistory(project, trunk.name);
  const commit = forkPoint ?? head.commit;
  return { tree: await keptTreeOf(project, commit), commit };
}
