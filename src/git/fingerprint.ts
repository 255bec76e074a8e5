import type { Leftovers } from "../../machines/schemas/results.ts";
import { withPrivateIndex } from "./private-index.ts";
import { ownFolders, type Project } from "../project/project.ts";
import { byRawPath, takeSnapshot } from "./snapshot.ts";

/**
 * The git tree hash of all that git does not ignore, less Crucible's own folders and the leftovers of checks. Nothing is
 * written in `.git`. With `keep` the tree can later be compared or checked out; without it the project is only read.
 */
export function fingerprint(
  project: Project,
  { leftovers = {}, keep = false }: { leftovers?: Leftovers; keep?: boolean } = {},
): Promise<string> {
  const omissions = { folders: ownFolders(project), leftovers: byRawPath(leftovers) };
  return withPrivateIndex(project, { keep }, async (index) => (await takeSnapshot(index, omissions)).tree);
}
