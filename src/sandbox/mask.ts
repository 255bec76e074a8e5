// An overlay has three layers: the copy, this mask, and the live project. The mask lets only the git-ignored files of the
// live project through. Its whiteouts hide a live file, and keep a live folder from merging with the copy's.
import { execFileSync } from "node:child_process";
import { existsSync, linkSync, mkdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { fileAt } from "../git/git.ts";
import { statOf } from "../git/working-files.ts";
import { type Contents, liveEntriesBeside, parentOf } from "./contents.ts";

/** Any user may make a whiteout, but Node cannot. So `mknod` makes one in `folder`, and the others are links to it. */
export function whiteoutIn(folder: string): string {
  const path = join(folder, "whiteout");
  if (!existsSync(path)) execFileSync("mknod", [path, "c", "0", "0"], { stdio: "pipe" });
  return path;
}

/** Writes the mask in `folder`, and gives its path. */
export function writeMask(root: string, contents: Contents, folder: string): string {
  const { ignored, aboveIgnored } = contents;
  const mask = join(folder, "mask");
  const whiteout = whiteoutIn(folder);
  rmSync(mask, { recursive: true, force: true });
  const shared = ["", ...aboveIgnored];
  const isSeenThrough = (path: string): boolean => ignored.has(path) || (path !== "" && isSeenThrough(parentOf(path)));
  const isExposed = (path: string): boolean =>
    (shared.includes(parentOf(path)) || isSeenThrough(path)) && statOf(root, parentOf(path))?.isDirectory() === true;
  const beside = liveEntriesBeside(root, contents).filter((path) => !ignored.has(path));
  const hidden = new Set([...contents.hidden.filter(isExposed), ...beside]);
  for (const parent of new Set(["", ...[...hidden].map(parentOf)]))
    mkdirSync(fileAt(mask, parent), { recursive: true });
  for (const path of hidden) linkSync(whiteout, fileAt(mask, path));
  return mask;
}
