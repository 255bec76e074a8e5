import { basename } from "node:path";
import { withStore } from "../git/private-index.ts";
import { treeChanges } from "../git/tree-changes.ts";
import type { Project } from "../project/project.ts";

/** Cargo, Go and Bundler keep every version side by side, so theirs are not here. */
const LOCKFILE =
  /^(?:package-lock\.json|npm-shrinkwrap\.json|yarn\.lock|pnpm-lock\.yaml|bun\.lockb?|composer\.lock|(?:uv|poetry|pdm|Pipfile|mix|Podfile)\.lock|requirements[\w.-]*\.txt)$/;

/**
 * The lockfiles that the work changed and whose old dependencies are no longer installed. If there is one, a pass on
 * `baseTree` does not show how things were before. `sinceMs` is when the task began, if the work came after that.
 */
export async function lockfilesWithLostDependencies(
  project: Project,
  { baseTree, tree }: { baseTree: string; tree: string; sinceMs?: number | undefined },
): Promise<string[]> {
  const changes = await treeChanges(withStore(project), baseTree, tree);
  return changes.map(({ path }) => path).filter((path) => LOCKFILE.test(basename(path)));
}
