import { unlessGitFails } from "../git/git.ts";
import { withStore } from "../git/private-index.ts";
import { treeChanges } from "../git/tree-changes.ts";
import type { Project } from "../project/project.ts";

export async function filesChanged(project: Project, from: string, to: string): Promise<string[]> {
  return ((await unlessGitFails(treeChanges(withStore(project), from, to))) ?? []).map(({ path }) => path);
}
