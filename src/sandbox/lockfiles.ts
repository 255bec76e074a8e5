import { posix } from "node:path";
import { git, toRaw, unlessGitFails } from "../git/git.ts";
import { withStore } from "../git/private-index.ts";
import { type TreeChange, treeChanges } from "../git/tree-changes.ts";
import { statOf } from "../git/working-files.ts";
import { byName } from "../guard/words.ts";
import type { Project } from "../project/project.ts";
import { changedAmong, ignoredEntries } from "./ignored-files.ts";

/** In npm's lockfile with its spacing removed: at the top, and in the package whose path is empty. */
const OWN_VERSION = /(?<=(?:^|"":)\{"name":"[^"]*"),"version":"[^"]*"/g;

/** Python's environment is as often outside the project. */
const PYTHON = /(?:^|\/)(?:\.?v?env|\.pixi|__pypackages__)(?:\/lib)?$/;
/** These pin dependencies as a lockfile does, but people write them. */
const REQUIREMENTS = /^(?:requirements|constraints)[\w.-]*\.(?:txt|lock)$/;

/** The ignored folders in which one version of each dependency takes the place of another. */
const BY_LOCKFILE = byName({
  "package-lock.json npm-shrinkwrap.json yarn.lock pnpm-lock.yaml bun.lock bun.lockb deno.lock":
    /(?:^|\/)(?:node_modules|\.pnp\.c?js)$/,
  "uv.lock poetry.lock pdm.lock pixi.lock Pipfile.lock pylock.toml": PYTHON,
  // Cargo, Go and Bundler keep every version side by side, unless the project vendors its dependencies.
  "Cargo.lock go.sum go.work.sum Gemfile.lock composer.lock mix.lock Podfile.lock pubspec.lock":
    /(?:^|\/)(?:vendor|vendor\/bundle|deps|Pods|\.dart_tool)$/,
  "packages.lock.json gradle.lockfile Package.resolved .terraform.lock.hcl flake.lock": undefined,
});

export function isLockfile(path: string): boolean {
  return BY_LOCKFILE.has(posix.basename(path));
}

/**
 * The lockfiles that the work changed and whose old dependencies are no longer installed. If there is one, a pass on
 * `baseTree` does not show how things were before. `sinceMs` is when the task began, if the work came after that.
 */
export async function lockfilesWithLostDependencies(
  project: Project,
  { baseTree, tree, sinceMs }: { baseTree: string; tree: string; sinceMs?: number | undefined },
): Promise<string[]> {
  const lost: string[] = [];
  let ignored: string[] | undefined;
  for (const change of await treeChanges(withStore(project), baseTree, tree)) {
    const name = posix.basename(change.path);
    const folders = REQUIREMENTS.test(name) ? PYTHON : BY_LOCKFILE.get(name);
    if (!folders || !(await changesDependencies(project, change))) continue;
    ignored ??= await ignoredEntries(project, tree);
    const folder = toRaw(change.path).replace(/[^/]*$/, "");
    const isNear = (path: string): boolean => path.startsWith(folder) || folder.startsWith(path.replace(/[^/]*$/, ""));
    const isFolder = (path: string): boolean => !statOf(project.root, path)?.isFile() || path.includes(".pnp.");
    const installed = ignored.filter((path) => folders.test(path) && isNear(path) && isFolder(path));
    const isReplaced = sinceMs === undefined || changedAmong(project, installed, sinceMs).length > 0;
    if (installed.length > 0 ? isReplaced : folders === PYTHON) lost.push(change.path);
  }
  return lost;
}

/** Neither new spacing, a comment, nor the project's own new version installs anything. */
async function changesDependencies(project: Project, { path, before, after }: TreeChange): Promise<boolean> {
  if (!before || !after) return true;
  const [one, other] = await Promise.all(
    [before, after].map(async ({ hash }) => {
      const text = (await unlessGitFails(git(withStore(project), ["cat-file", "blob", hash]))) ?? hash;
      const bare = text.replace(/^\s*#.*$/gm, "").replace(/\s+/g, "");
      return path.endsWith(".json") ? bare.replace(OWN_VERSION, "") : bare;
    }),
  );
  return one !== other;
}
