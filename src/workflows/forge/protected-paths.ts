import { readlinkSync } from "node:fs";
import { basename, dirname, join, posix, relative, resolve } from "node:path";
import { closest } from "fastest-levenshtein";
import type { Contract } from "../../../machines/schemas/plan.ts";
import { quote } from "../../checks/output/readable.ts";
import { isGlob, pathMatcher, reachesInto } from "../../../machines/plan-paths.ts";
import { toRaw } from "../../git/git.ts";
import { GITLINK } from "../../git/private-index.ts";
import { isIgnored } from "../../git/checkout.ts";
import type { Project } from "../../project/project.ts";
import { statOf } from "../../git/working-files.ts";
import { listTree } from "../../git/tree-files.ts";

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
  const links = (await listTree(project, baseTree)).filter(({ mode }) => mode === LINK_MODE).map(({ path }) => path);
  return [...named, ...links.filter(pathMatcher(named)).flatMap(follow)];
}

/** The entry as it was most likely meant: a file or a folder, or the same wildcard under another folder. */
function nearestName(entry: string, paths: string[]): string | undefined {
  const [, named = "", wildcard = ""] = /^(?:\.\/)?([^*?{]*?)\/?((?:(?<=\/)|^)[^/]*[*?{].*)?$/.exec(entry) ?? [];
  const folders = new Set(paths.map((path) => posix.dirname(path)));
  for (const folder of folders) folders.add(posix.dirname(folder));
  folders.delete(".");
  const sameName = paths.filter((path) => posix.basename(path) === posix.basename(named));
  const moved = wildcard && named && !folders.has(named) && folders.size > 0;
  if (moved) return `${closest(named, [...folders])}/${wildcard}`;
  return paths.length === 0 ? undefined : closest(entry, sameName.length > 0 ? sameName : [...paths, ...folders]);
}

/** A misspelt `protect` entry would guard nothing, and an `absent` one that exists could never hold. */
export async function guardedPathFaults(
  project: Project,
  { protect, absent = [] }: Pick<Contract, "protect" | "absent">,
  baseTree: string,
): Promise<string[]> {
  if (protect.length + absent.length === 0) return [];
  const { root } = project;
  const listing = await listTree(project, baseTree);
  const paths = listing.map(({ path }) => path);
  const nested = listing.filter(({ mode }) => mode === GITLINK).map(({ path }) => path);
  const matchOf = (entry: string): string | undefined =>
    paths.find(pathMatcher([entry, ...stepsTo(root, entry).slice(-1).filter(isInProject)]));
  // No tree lists what is in a nested repository.
  const isNested = (entry: string): boolean =>
    nested.some((folder) => reachesInto(entry, folder)) && (isGlob(entry) || statOf(root, toRaw(entry)) !== undefined);
  const faults: string[] = [];
  for (const entry of protect) {
    const unseen = await whyUnseen(root, entry);
    if (unseen) faults.push(`protect: ${quote(entry)} ${unseen}. Compare it in a criterion`);
    if (unseen || matchOf(entry) !== undefined || isNested(entry)) continue;
    const nearest = nearestName(entry, paths);
    const hint = nearest === undefined ? "" : ` The nearest name is ${quote(nearest)}.`;
    faults.push(`protect: ${quote(entry)} matches no file.${hint} A path that must not be created goes under "absent"`);
  }
  for (const entry of absent) {
    const match = matchOf(entry);
    if (match === undefined) continue;
    const advice = 'To keep it as it is, use "protect". To have it deleted, use a file criterion with exists: false';
    faults.push(`absent: ${quote(entry)} matches ${quote(match)}, which exists already. ${advice}`);
  }
  return faults;
}

/** Why no diff could show a change to the path, if that is so. */
async function whyUnseen(root: string, entry: string): Promise<string | undefined> {
  if (isGlob(entry)) return undefined;
  const target = stepsTo(root, entry).at(-1) ?? entry;
  if (!isInProject(target)) return "leads out of the project, where no change is seen";
  if (target === "." || !statOf(root, toRaw(target))) return undefined;
  // Asked in its own folder, which may belong to a nested repository.
  const isUnseen = await isIgnored(dirname(join(root, target)), `./${basename(target)}`);
  return isUnseen ? "is ignored by git, so no change to it is seen" : undefined;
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
