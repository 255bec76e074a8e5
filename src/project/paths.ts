import { existsSync, realpathSync } from "node:fs";
import { basename, dirname, isAbsolute, join, relative, sep } from "node:path";

/** Whether `path` is `folder` or lies below it. Neither is resolved through links. */
export function isInside(folder: string, path: string): boolean {
  const way = relative(folder, path);
  return way.split(sep)[0] !== ".." && !isAbsolute(way);
}

/** The real form of an absolute path, which need not exist. */
export function throughLinks(path: string): string {
  return existsSync(path) ? realpathSync(path) : join(throughLinks(dirname(path)), basename(path));
}
