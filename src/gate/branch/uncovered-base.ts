import type { Base } from "../../../machines/forge/records.ts";
import { treeWith, type Version } from "../../git/file-versions.ts";
import { fingerprint } from "../../git/fingerprint.ts";
import { withPrivateIndex } from "../../git/private-index.ts";
import { baseTree } from "../../git/review-trees.ts";
import { requireHistory } from "../../git/tree-store.ts";
import { readPosition } from "../../git/trunk.ts";
import { underTrunkConfig } from "../../project/committed-config.ts";
import type { Project } from "../../project/project.ts";
import { coverageOf, uncoveredAmong } from "./coverage.ts";
import { proofsSince } from "./proofs.ts";

interface Scope {
  /** Where the work is counted from. By default where the branch left the trunk, and on the trunk HEAD. */
  mark?: Base;
  /** The newest run at the time of the mark. It and those before it are part of the mark. */
  since?: string;
}

/**
 * The present tree, less whatever no proof covers. The diff from it is what is left to prove, and a proof of that diff
 * continues each file's chain.
 */
export async function uncoveredBase(project: Project, { mark, since }: Scope = {}): Promise<Base> {
  const [from, tree] = await Promise.all([mark ?? startOfWork(project), fingerprint(project, { keep: true })]);
  if (from.tree === tree) return from;
  const { proofs } = await (mark
    ? proofsSince(project, from.commit, { after: since })
    : proofsSince(await underTrunkConfig(project), from.commit, { configAt: null }));
  if (proofs.length === 0) return from;
  return withPrivateIndex(project, { keep: true }, async (index) => {
    const proved = new Map<string, Version | undefined>();
    for (const file of uncoveredAmong(await coverageOf(index, from.tree, tree, proofs))) {
      proved.set(file.rawPath, (await file.nearest()).end);
    }
    return { tree: await treeWith(index, tree, proved), commit: from.commit };
  });
}

async function startOfWork(project: Project): Promise<Base> {
  const { head, trunk, forkPoint } = readPosition(project);
  if (!forkPoint && trunk && head.branch !== null && head.branch !== trunk.name)
    await requireHistory(project, trunk.name);
  return { tree: await baseTree(project, forkPoint), commit: forkPoint ?? head.commit };
}
