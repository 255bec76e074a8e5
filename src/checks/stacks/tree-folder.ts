import { existsSync } from "node:fs";
import { join, posix } from "node:path";
import type { Project } from "../../project/project.ts";
import { shellWord } from "../../shell-word.ts";
import { textIn } from "../suites/base-tests.ts";

/** One folder of a tree. Paths start at it. */
export interface TreeFolder {
  paths: string[];
  has: (path: string) => boolean;
  /** Empty for a file that is not there. */
  read: (path: string) => Promise<string>;
  /** Whether it or a folder above it has the file. */
  inherits: (name: string) => boolean;
  /** Git-ignored files count too. */
  hasOnDisk: (path: string) => boolean;
}

export function openFolder(project: Project, tree: string, all: Set<string>, name: string): TreeFolder {
  const prefix = name === "." ? "" : `${name}/`;
  const inherits = (file: string, from = name): boolean =>
    all.has(posix.join(from, file)) || (from !== "." && inherits(file, posix.dirname(from)));
  return {
    paths: [...all].flatMap((path) => (path.startsWith(prefix) ? [path.slice(prefix.length)] : [])),
    has: (path) => all.has(prefix + path),
    read: async (path) => (all.has(prefix + path) ? textIn(project, tree, prefix + path) : ""),
    inherits,
    hasOnDisk: (path) => existsSync(join(project.root, name, path)),
  };
}

/** A leading ./ keeps an odd name from being read as a flag. */
export function pathWord(path: string): string {
  return shellWord(/^\w/.test(path) ? path : `./${path}`);
}
