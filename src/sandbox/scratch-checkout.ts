import { withScratchFolder } from "../process/scratch-folders.ts";
import type { Project } from "../project/project.ts";
import { contentsOf, withIgnored } from "./contents.ts";
import { fillFolder } from "./frozen-copy.ts";
import { isInstalledIn } from "./ignored-files.ts";

/**
 * Lends `use` a throwaway copy of a stored tree for an agent to work in. Of the git-ignored files it has the dependencies
 * and `.env` files, or none.
 */
export async function withScratchCheckout<T>(
  project: Project,
  { tree, ignored = true }: { tree: string; ignored?: boolean },
  use: (root: string) => Promise<T>,
): Promise<T> {
  const whole = await contentsOf(project, tree);
  const contents = withIgnored(whole, ignored ? [...whole.ignored].filter(isInstalledIn(project)) : []);
  return withScratchFolder(async (folder) =>
    use((await fillFolder(project, { contents, form: "moved", isVerbatim: true }, folder)).root),
  );
}
