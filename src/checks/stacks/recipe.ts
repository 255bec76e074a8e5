import { existsSync } from "node:fs";
import { join, posix } from "node:path";
import type { Project } from "../../project/project.ts";
import { shellWord } from "../../shell-word.ts";
import { textIn } from "../suites/base-tests.ts";

/** The program that installs a stack's dependencies, or else builds it. */
type Tool =
  | ("npm" | "pnpm" | "yarn" | "bun")
  | ("pip" | "poetry" | "uv")
  | ("go" | "cargo" | "maven" | "gradle" | "bundler" | "composer" | "cmake" | "make");

export const PURPOSES = ["lint", "types", "build", "tests"] as const;
export type Purpose = (typeof PURPOSES)[number];

/** How a stack is installed, built and checked, as shell lines. */
export interface Recipe {
  tool: Tool;
  /** Fetches all that the checks need in a fresh clone, since they have no network. */
  install?: string | undefined;
  /** Only where the tests do not build by themselves. */
  build?: string | undefined;
  checks: { [Key in Purpose]?: string | undefined };
  /** Suites that often need servers or minutes, so that only the user can make them checks. */
  otherSuites?: string[];
  /** Whether these lines leave out the packages in folders below, which are then stacks of their own. */
  standsAlone?: boolean;
}

/** One line that runs each, since a failure that was accepted must not hide the suites after it. */
export function allOf(lines: (string | undefined)[]): string | undefined {
  const given = lines.filter(Boolean);
  return given.length > 1 ? `failed=0; ${given.map((line) => `${line} || failed=1; `).join("")}exit $failed` : given[0];
}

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
