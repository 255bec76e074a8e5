import { readlinkSync } from "node:fs";
import { basename, dirname, join, posix, relative, resolve } from "node:path";
import { quote } from "../../checks/readable.ts";
import { isGlob, pathMatcher } from "../../guard/plan-paths.ts";
import { fields, git, toRaw, toText } from "../../git/git.ts";
import { withStore } from "../../git/private-index.ts";
import { isIgnored, type Project } from "../../project/project.ts";
import { statOf } from "../../git/working-files.ts";

const LINK_MODE = "120000";
const MOST_LINKS_FOLLOWED = 40;

/** The plan's entries, and whatever the links among them lead through and to. */
export async function protectedPaths(project: Project, protect: string[], baseTree: string): Promise<string[]> {
  const { root } = project;
  const follow = (path: string): string[] => {
    const steps = stepsTo(root, path);
    return steps.length > 1 ? steps.filter(isInProject).map((step) => `./${step}`) : [];
  };
  const named = [...protect, ...protect.flatMap(follow)];
  if (!named.some((entry) => isGlob(entry) || statOf(root, toRaw(entry))?.isDirectory())) return named;
  const links = fields(await git(withStore(project), ["ls-tree", "-r", "-z", baseTree]))
    .filter((entry) => entry.startsWith(LINK_MODE))
    .map((entry) => toText(entry.slice(entry.indexOf("\t") + 1)));
  return [...named, ...links.filter(pathMatcher(named)).flatMap(follow)];
}

/** One fault for each plain path whose changes no diff could show. One that does not exist must not be made. */
export async function protectFaults({ root }: Project, protect: string[]): Promise<string[]> {
  const faultOf = async (entry: string): Promise<string | undefined> => {
    const target = stepsTo(root, entry).at(-1) ?? entry;
    if (!isInProject(target)) return "leads out of the project, where no change is seen. Compare it in a criterion";
    if (target === "." || !statOf(root, toRaw(target))) return undefined;
    // Asked in its own folder, which may belong to a nested repository.
    const isUnseen = await isIgnored(dirname(join(root, target)), `./${basename(target)}`);
    return isUnseen ? "is ignored by git, so no change to it is seen. Compare it in a criterion" : undefined;
  };
  const plain = protect.filter((entry) => !isGlob(entry));
  const faults = await Promise.all(plain.map(faultOf));
  return plain.flatMap((entry, index) => (faults[index] ? [`protect: ${quote(entry)} ${faults[index]}`] : []));
}

/** Each link on the way to `path`, and then where it ends, which need not exist. All are relative to `root`. */
function stepsTo(root: string, path: string): string[] {
  const steps: string[] = [];
  let current = posix.normalize(path).replace(/\/$/, "");
  while (isInProject(current) && steps.length < MOST_LINKS_FOLLOWED) {
    const link = current
      .split("/")
      .map((_, depth, names) => names.slice(0, depth + 1).join("/"))
      .find((start) => statOf(root, toRaw(start))?.isSymbolicLink());
    if (link === undefined) break;
    steps.push(link);
    const target = resolve(root, dirname(link), readlinkSync(join(root, link)));
    current = relative(root, target + current.slice(link.length)) || ".";
  }
  return [...steps, current];
}

function isInProject(path: string): boolean {
  return !`${path}/`.startsWith("../");
}
