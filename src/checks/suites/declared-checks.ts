// The checks that a tree's own manifests declare.
import { shellWord } from "../../shell-word.ts";
import { existsSync } from "node:fs";
import { join, posix } from "node:path";
import { testArtifactKind } from "../../guard/testing/test-paths.ts";
import type { Project } from "../../project/project.ts";
import { textIn } from "./base-tests.ts";
import { scriptsOf } from "./runner-settings.ts";
import { pathsIn } from "./test-files.ts";

export type Purpose = "tests" | "lint" | "types";

/** One folder of the tree. Paths start at it. */
interface TreeFolder {
  has: (path: string) => boolean;
  read: (path: string) => Promise<string>;
  /** Whether it or a folder above it has the file. */
  inherits: (name: string) => boolean;
  /** Git-ignored files count too. */
  hasOnDisk: (path: string) => boolean;
  paths: () => string[];
}

interface Toolchain {
  name: string;
  manifest: RegExp;
  /** Whether a folder's command also runs the packages below it. */
  coversNested: (folder: TreeFolder) => boolean | Promise<boolean>;
  command: (folder: TreeFolder, purpose: Purpose) => Promise<string | undefined>;
}

const MAX_DEPTH = 3;
const MAX_CHECKS = 12;
const NOT_THE_PROJECTS_OWN =
  /(?:^|\/)(?:node_modules|vendor|third[-_]party|examples?|samples?|templates?|docs?|\.[^/]+)\//;
const SCRIPT_NAMES: Record<Purpose, string[]> = {
  tests: ["test"],
  lint: ["lint"],
  types: ["typecheck", "type-check", "check-types"],
};
const PYTHON_TEST = /(?:^|\/)(?:test_[^/]*|[^/]*_test|tests)\.py$/;
const PYTHON_SETTINGS = ["pyproject.toml", "setup.cfg", "tox.ini", "requirements.txt", "requirements-dev.txt"];

function scriptFor(manifest: string, purpose: Purpose): string | undefined {
  const scripts = scriptsOf(manifest);
  return SCRIPT_NAMES[purpose].find((name) => scripts[name] && !scripts[name].includes("no test specified"));
}

async function isWorkspace(folder: TreeFolder): Promise<boolean> {
  return folder.has("pnpm-workspace.yaml") || /"workspaces"\s*:/.test(await folder.read("package.json"));
}

async function nodeCommand(folder: TreeFolder, purpose: Purpose): Promise<string | undefined> {
  const lockfiles = { pnpm: "pnpm-lock.yaml", yarn: "yarn.lock", bun: "bun.lock" };
  const [manager = "npm"] = Object.entries(lockfiles).find(([, name]) => folder.inherits(name)) ?? [];
  const script = scriptFor(await folder.read("package.json"), purpose);
  if (script) return script === "test" && manager !== "bun" ? `${manager} test` : `${manager} run ${script}`;
  if (manager === "yarn" || manager === "bun" || !(await isWorkspace(folder))) return undefined;
  for (const path of folder.paths().filter((path) => path.endsWith("/package.json"))) {
    const nested = scriptFor(await folder.read(path), purpose);
    if (!nested) continue;
    return manager === "npm" ? `npm run ${nested} --workspaces --if-present` : `pnpm -r --no-bail run ${nested}`;
  }
  return undefined;
}

async function bareNodeCommand(folder: TreeFolder, purpose: Purpose): Promise<string | undefined> {
  const test = purpose === "tests" ? folder.paths().find((path) => /\.test\.[cm]?js$/.test(path)) : undefined;
  return test !== undefined && (await folder.read(test)).includes("node:test") ? "node --test" : undefined;
}

async function pythonCommand(folder: TreeFolder, purpose: Purpose): Promise<string | undefined> {
  const python = [".venv/bin/python", "venv/bin/python"].find(folder.hasOnDisk) ?? "python3";
  const settings = (await Promise.all(PYTHON_SETTINGS.map(folder.read))).join("\n");
  if (purpose === "lint") return settings.includes("[tool.ruff") ? `${python} -m ruff check` : undefined;
  if (purpose === "types") return /^\[(?:tool\.)?mypy\]/m.test(settings) ? `${python} -m mypy .` : undefined;
  const test = folder.paths().find((path) => PYTHON_TEST.test(path));
  if (test === undefined) return undefined;
  const source = await folder.read(test);
  if (folder.has("pytest.ini") || `${settings}${source}`.includes("pytest")) return `${python} -m pytest`;
  if (folder.has("manage.py")) return `${python} manage.py test -v 2`;
  if (!source.includes("unittest")) return `${python} -m pytest`;
  const start = posix.dirname(test);
  const isFound = start === "." || folder.has(`${start}/__init__.py`);
  return `${python} -m unittest discover -v${isFound ? "" : ` -s ${pathWord(start)}`}`;
}

async function makeCommand(folder: TreeFolder, purpose: Purpose): Promise<string | undefined> {
  const targets = { tests: /^(test|check) *:(?!=)/m, lint: /^(lint) *:(?!=)/m, types: /^(typecheck) *:(?!=)/m };
  const target = targets[purpose].exec(await folder.read("Makefile"))?.[1];
  return target && `make ${target}`;
}

/** A suite that is there once any file matches `test`. */
function suite(test: RegExp, command: (folder: TreeFolder) => string): Toolchain["command"] {
  return async (folder, purpose) =>
    purpose === "tests" && folder.paths().some((path) => test.test(path)) ? command(folder) : undefined;
}

const always = (): boolean => true;

const ECOSYSTEMS: Toolchain[] = [
  { name: "node", manifest: /^package\.json$/, coversNested: isWorkspace, command: nodeCommand },
  {
    name: "python",
    manifest: /^(?:pyproject\.toml|setup\.(?:py|cfg)|pytest\.ini|tox\.ini|requirements\.txt|manage\.py)$/,
    coversNested: always,
    command: pythonCommand,
  },
  { name: "go", manifest: /^go\.mod$/, coversNested: () => false, command: suite(/_test\.go$/, () => "go test ./...") },
  {
    name: "rust",
    manifest: /^Cargo\.toml$/,
    coversNested: always,
    command: suite(/\.rs$/, () => "cargo test --workspace --no-fail-fast"),
  },
  {
    name: "maven",
    manifest: /^pom\.xml$/,
    coversNested: always,
    command: suite(/src\/test\//, (folder) => `${folder.has("mvnw") ? "./mvnw" : "mvn"} -B -fae test`),
  },
  {
    name: "gradle",
    manifest: /^(?:build|settings)\.gradle(?:\.kts)?$/,
    coversNested: always,
    // A test task that is up to date writes no report.
    command: suite(/src\/test\//, (folder) => `${folder.has("gradlew") ? "./gradlew" : "gradle"} cleanTest test`),
  },
];

/** A leading ./ keeps an odd name from being read as a flag. */
function pathWord(path: string): string {
  return shellWord(/^\w/.test(path) ? path : `./${path}`);
}

function openFolder(project: Project, tree: string, all: Set<string>, name: string): TreeFolder {
  const prefix = name === "." ? "" : `${name}/`;
  const inherits = (file: string, from = name): boolean =>
    all.has(posix.join(from, file)) || (from !== "." && inherits(file, posix.dirname(from)));
  return {
    has: (path) => all.has(prefix + path),
    read: async (path) => (all.has(prefix + path) ? textIn(project, tree, prefix + path) : ""),
    inherits,
    hasOnDisk: (path) => existsSync(join(project.root, name, path)),
    paths: () => [...all].flatMap((path) => (path.startsWith(prefix) ? [path.slice(prefix.length)] : [])),
  };
}

/** Shallowest first. */
function foldersWith(manifest: RegExp, paths: Set<string>): string[] {
  const depthOf = (path: string): number => path.split("/").length - 1;
  const manifests = [...paths]
    .filter((path) => manifest.test(posix.basename(path)) && depthOf(path) <= MAX_DEPTH)
    .filter((path) => !testArtifactKind(`${posix.dirname(path)}/`));
  return [...new Set(manifests.sort((a, b) => depthOf(a) - depthOf(b)).map((path) => posix.dirname(path)))];
}

/** Shell lines by name: `tests` for one that runs at the root, and names such as `tests-api` for the others. */
export async function declaredChecks(
  project: Project,
  tree: string,
  purpose: Purpose,
): Promise<Record<string, string>> {
  const paths = new Set((await pathsIn(project, tree)).filter((path) => !NOT_THE_PROJECTS_OWN.test(path)));
  const checks = new Map<string, string>();
  for (const { name: ecosystem, manifest, coversNested, command } of ECOSYSTEMS) {
    const covered: string[] = [];
    for (const name of foldersWith(manifest, paths)) {
      if (covered.some((above) => above === "." || name.startsWith(`${above}/`))) continue;
      const folder = openFolder(project, tree, paths, name);
      const line = await command(folder, purpose);
      if (line === undefined) continue;
      if (await coversNested(folder)) covered.push(name);
      const id = name === "." ? purpose : `${purpose}-${name.replace(/[^\w.]+/g, "-").slice(-40)}`;
      checks.set(checks.has(id) ? `${id}-${ecosystem}` : id, name === "." ? line : `cd ${pathWord(name)} && ${line}`);
    }
  }
  if (checks.size > 0) return Object.fromEntries([...checks].slice(0, MAX_CHECKS));
  // The runners that come with Python and Node need no manifest.
  const root = openFolder(project, tree, paths, ".");
  const line =
    (await makeCommand(root, purpose)) ??
    (await pythonCommand(root, purpose)) ??
    (await bareNodeCommand(root, purpose));
  return line === undefined ? {} : { [purpose]: line };
}
