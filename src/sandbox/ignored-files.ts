import { createHash } from "node:crypto";
import { lstatSync, readdirSync, type Stats } from "node:fs";
import { hasCode } from "../errors.ts";
import { fileAt, toText } from "../git/git.ts";
import { ignoredPaths, isInFolders, ownFolders, type Project } from "../project/project.ts";

/** Takes a raw path. */
type Visitor = (path: string, stats: Stats) => void;

/** Raw paths, with no slash at the end. A folder that is ignored as a whole is one path. */
export async function ignoredEntries(project: Project): Promise<string[]> {
  const own = ownFolders(project);
  const paths = (await ignoredPaths(project.root)).map((path) => path.replace(/\/$/, ""));
  return paths.filter((path) => !isInFolders(path, own));
}

/** Visits a folder before what it holds. What cannot be read, or has just gone, is passed over. */
function walk(root: string, path: string, visit: Visitor): void {
  try {
    const stats = lstatSync(fileAt(root, path));
    visit(path, stats);
    if (!stats.isDirectory()) return;
    for (const name of readdirSync(fileAt(root, path), "latin1")) walk(root, `${path}/${name}`, visit);
  } catch (error) {
    if (!hasCode(error, "ENOENT", "ENOTDIR", "EACCES", "EPERM")) throw error;
  }
}

/** Differs whenever a git-ignored file has been written, added or removed. No file is read. */
export async function ignoredStamp(project: Project): Promise<string> {
  const hash = createHash("sha256");
  for (const entry of await ignoredEntries(project)) {
    walk(project.root, entry, (path, { size, ctimeMs }) => hash.update(`${path}\0${size} ${ctimeMs}\0`));
  }
  return hash.digest("hex");
}

/** The git-ignored files that were written after `sinceMs`, the latest first. No program can set a change time back. */
export async function ignoredChangedSince(project: Project, sinceMs: number): Promise<string[]> {
  const changed: { path: string; at: number }[] = [];
  for (const entry of await ignoredEntries(project)) {
    walk(project.root, entry, (path, stats) => {
      if (!stats.isDirectory() && stats.ctimeMs > sinceMs) changed.push({ path, at: stats.ctimeMs });
    });
  }
  return changed.sort((one, other) => other.at - one.at).map(({ path }) => toText(path));
}
