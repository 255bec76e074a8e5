import { existsSync } from "node:fs";
import { join } from "node:path";
import { toText } from "../git/git.ts";
import { withScratchFolder } from "../process/scratch-folders.ts";
import type { Project } from "../project/project.ts";
import { contentsOf, withIgnored } from "./contents.ts";
import { fillFolder } from "./frozen-copy.ts";

const DEPENDENCIES =
  /(?:^|\/)(?:node_modules|bower_components|vendor|vendor\/bundle|\.bundle|Pods|__pypackages__|\.yarn|\.yarn\/(?:cache|unplugged|install-state\.gz)|\.pnp\.[\w.]+|\.env|\.env\.[^/]+|\.npmrc)$/;

/**
 * Lends `use` a throwaway copy of a stored tree for an agent to work in. Of the git-ignored files it has the dependencies
 * and `.env` files, or none.
 */
export async function withScratchCheckout<T>(
  project: Project,
  { tree }: { tree: string },
  use: (root: string) => Promise<T>,
  { ignored = true }: { ignored?: boolean } = {},
): Promise<T> {
  const whole = await contentsOf(project, tree);
  const isDependency = (path: string): boolean =>
    DEPENDENCIES.test(path) || existsSync(join(project.root, toText(path), "pyvenv.cfg"));
  const contents = withIgnored(whole, ignored ? [...whole.ignored].filter(isDependency) : []);
  return withScratchFolder(async (folder) =>
    use((await fillFolder(project, { contents, form: "moved", isVerbatim: true }, folder)).root),
  );
}
