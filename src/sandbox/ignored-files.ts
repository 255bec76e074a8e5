import { createHash } from "node:crypto";
import { existsSync, lstatSync, readdirSync, type Stats, statSync } from "node:fs";
import { basename, join } from "node:path";
import { fileAt, git, toText } from "../git/git.ts";
import { ifReadable } from "../process/if-readable.ts";
import { isInFolders, ownFolders } from "../git/checkout.ts";
import type { Project } from "../project/project.ts";
import { type Contents, contentsOf, liveEntriesBeside, outermostOf, parentOf } from "./contents.ts";

/** Worktrees often share one of these through a link. Any other linked folder may be a whole disk of data. */
const DEPENDENCIES = /(?:^|\/)(?:node_modules|vendor|\.?venv)$/;
const INSTALLED =
  /(?:^|\/)(?:node_modules|bower_components|vendor|vendor\/bundle|\.bundle|Pods|__pypackages__|\.yarn|\.yarn\/(?:cache|unplugged|install-state\.gz)|\.pnp\.[\w.]+|\.env|\.env\.[^/]+|\.npmrc)$/;
/** Of the hidden ones, only these are output that tests load. The rest are settings and caches. */
const HIDDEN = /(?:^|\/)\.(?!(?:next|output|build)$)[^/]*$/;
const TOOL_CACHE = /(?:^|\/)(?:target|\.gradle|__pycache__|\.\w+_cache|[^/]+\.egg-info|\.DS_Store)$/;

/** Whether an outermost git-ignored path holds dependencies, or the settings of an environment. */
export function isInstalledIn({ root }: Project): (path: string) => boolean {
  return (path) => INSTALLED.test(path) || existsSync(join(root, toText(path), "pyvenv.cfg"));
}

export function isNoBuildOutputIn(project: Project): (path: string) => boolean {
  return (path) => isInstalledIn(project)(path) || HIDDEN.test(path);
}

/** Whether a fresh clone would have it too, once its dependencies are installed and its tools have filled their caches. */
export function isInEveryCloneOf(project: Project): (path: string) => boolean {
  return (path) => TOOL_CACHE.test(path) || (isInstalledIn(project)(path) && !/(?:^|\/)\.env[^/]*$/.test(path));
}

/** The outermost git-ignored paths, other than dependencies, that were written after `commit` was made. */
export async function ignoredNewerThan(project: Project, tree: string, commit: string | null): Promise<string[]> {
  const seconds = commit ? await git(project, ["log", "-1", "--no-show-signature", "--format=%ct", commit]) : 0;
  const isInstalled = isInstalledIn(project);
  const isSuspect = (path: string): boolean => !isInstalled(path) && !path.endsWith("__pycache__");
  const entries = (await ignoredEntries(project, tree)).filter(isSuspect);
  const newer = entries.filter((path) => changedAmong(project, [path], Number(seconds) * 1000).length > 0);
  return newer.map(toText).sort((one, other) => Number(HIDDEN.test(one)) - Number(HIDDEN.test(other)));
}

/** The outermost git-ignored paths, also those in the nested repositories of `tree`. Raw. */
export async function ignoredEntries(project: Project, tree: string): Promise<string[]> {
  const { listed, hidden } = await contentsOf(project, tree);
  return outermostOf(listed).filter((path) => !isInFolders(path, hidden));
}

/** Visits a folder before what it holds. What cannot be read, or has just gone, is passed over. */
function walk(project: Project, entries: string[], visit: (rawPath: string, stats: Stats) => void): void {
  const own = ownFolders(project);
  const enter = (path: string, isOutermost: boolean): void =>
    ifReadable(() => {
      const file = fileAt(project.root, path);
      let stats = lstatSync(file);
      visit(path, stats);
      if (isOutermost && stats.isSymbolicLink()) {
        stats = statSync(file);
        if (stats.isDirectory() && !DEPENDENCIES.test(path)) return;
        visit(path, stats);
      }
      const names = stats.isDirectory() ? readdirSync(file, "latin1") : [];
      for (const name of names) if (!own.includes(`${path}/${name}`)) enter(`${path}/${name}`, false);
    });
  for (const entry of entries) enter(entry, true);
}

/** Differs whenever a git-ignored file has been written, added or removed. No file is read. */
export async function ignoredStamp(project: Project, tree: string): Promise<string> {
  const hash = createHash("sha256");
  walk(project, await ignoredEntries(project, tree), (path, stats) => {
    hash.update(stats.isDirectory() ? `${path}\0` : `${path}\0${stats.size} ${stats.ctimeMs}\0`);
  });
  return hash.digest("hex");
}

/** The git-ignored files that were written after `sinceMs`, the latest first. A folder stands for a file removed from it. */
export async function ignoredChangedSince(project: Project, tree: string, sinceMs: number): Promise<string[]> {
  return changedAmong(project, await ignoredEntries(project, tree), sinceMs);
}

/**
 * What a pass on `contents` may have seen change since `sinceMs`: its git-ignored files, and whatever has arrived beside
 * them, which an overlay lets through.
 */
export function changedUnder(project: Project, contents: Contents, sinceMs: number): string[] {
  const { files, folders, ignored, aboveIgnored, hidden } = contents;
  const isOfCopy = (path: string): boolean => files.has(path) || folders.has(path) || aboveIgnored.has(path);
  const beside = liveEntriesBeside(project.root, contents).filter((path) => basename(path) !== ".git");
  const live = new Set(beside.filter((path) => !isOfCopy(path) && !hidden.includes(path)));
  const gone = [...ignored].filter((path) => !live.has(path) && !isOfCopy(path));
  return [...gone.map(toText), ...changedAmong(project, [...live], sinceMs)];
}

/** By change time, which no program can set back. */
export function changedAmong(project: Project, entries: string[], sinceMs: number): string[] {
  const changed = new Map<string, number>();
  walk(project, entries, (path, stats) => {
    if (stats.ctimeMs <= sinceMs) return;
    changed.delete(`${parentOf(path)}/`);
    changed.set(stats.isDirectory() ? `${path}/` : path, stats.ctimeMs);
  });
  return [...changed].sort(([, one], [, other]) => other - one).map(([path]) => toText(path));
}
