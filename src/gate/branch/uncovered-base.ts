import type { Config } from "../../../machines/schemas/config.ts";
import type { Base } from "../../../machines/forge/records.ts";
import { treeWith, type FileVersion } from "../../git/file-versions.ts";
import { fingerprint } from "../../git/fingerprint.ts";
import { withPrivateIndex } from "../../git/private-index.ts";
import { keptTreeOf, requireHistory } from "../../git/tree-store.ts";
import { readPosition } from "../../git/trunk.ts";
import { underTrunkConfig } from "../../project/committed-config.ts";
import type { Project } from "../../project/project.ts";
import { fileCoverage, uncoveredAmong } from "./coverage.ts";
import { proofsSince } from "./proofs.ts";

interface UncoveredOptions {
  /** Where the work is counted from. By default where the branch left the trunk, and on the trunk HEAD. */
  mark?: Base;
  /** The newest run at the time of the mark. It and those before it are part of the mark. */
  since?: string;
  /** The present fingerprint, if the caller has just kept it. */
  tree?: string;
}

/**
 * The present tree, less whatever no proof covers. The diff from it is what is left to prove, and a proof of that diff
 * continues each file's chain.
 */
export async function uncoveredBase(
  project: Project,
  { mark, since, tree: kept }: UncoveredOptions = {},
): Promise<Base> {
  const [from, tree] = await Promise.all([mark ?? startOfWork(project), kept ?? fingerprint(project, { keep: true })]);
  if (from.tree === tree) return from;
  const configs = mark ? undefined : async (): Promise<Config[]> => [(await underTrunkConfig(project)).config];
  const { proofs } = await proofsSince(project, from.commit, { after: since, configs });
  if (proofs.length === 0) return from;
  return withPrivateIndex(project, { keep: true }, async (index) => {
    const proved = new Map<string, FileVersion | undefined>();
    for (const file of uncoveredAmong(await fileCoverage(index, from.tree, tree, proofs))) {
      proved.set(file.rawPath, (await file.nearest()).end);
    }
    return { tree: await treeWith(index, tree, proved), commit: from.commit };
  });
}

async function startOfWork(project: Project): Promise<Base> {
  const { head, trunk, forkPoint } = readPosition(project);
  if (!forkPoint && trunk && head.branch !== null && head.branch !== trunk.name)
    await requireHistory(project, trunk.name);
  const commit = forkPoint ?? head.commit;
  return { tree: await keptTreeOf(project, commit), commit };
}
