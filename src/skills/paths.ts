// Evidence is committed, so it names a skill's file without saying whose machine it was on.
import { homedir } from "node:os";
import { join, relative, resolve } from "node:path";
import { isInside } from "../project/paths.ts";

export function portablePath(root: string, path: string): string {
  if (isInside(root, path)) return relative(root, path);
  return isInside(homedir(), path) ? join("~", relative(homedir(), path)) : path;
}

export function localPath(root: string, portable: string): string {
  return portable.startsWith("~/") ? join(homedir(), portable.slice(1)) : resolve(root, portable);
}
