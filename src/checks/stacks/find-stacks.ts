// What a tree's own manifests say about how it is installed, built and checked. Nothing is run.
import { posix } from "node:path";
import { isRunnersName, isSource, testArtifactKind } from "../../guard/testing/test-paths.ts";
import type { Project } from "../../project/project.ts";
import { pathsIn } from "../suites/test-files.ts";
import { openFolder, pathWord, type Purpose, PURPOSES, type Recipe } from "./recipe.ts";
import { STACKS, type Stack } from "./stacks.ts";

/** Its shell lines start from the project's root. */
export interface FoundStack extends Recipe, Pick<Stack, "name" | "runs"> {
  /** `.` for the root. */
  folder: string;
}

export interface FoundCheck {
  /** `tests` for one that runs at the root, and names such as `tests-api` for the others. */
  name: string;
  purpose: Purpose;
  run: string;
  build: string | undefined;
}

const MAX_DEPTH = 3;
const NOT_THE_PROJECTS_OWN =
  /(?:^|\/)(?:node_modules|vendor|third[-_]party|examples?|samples?|templates?|docs?|\.[^/]+)\//;
/** Below these a folder is named for what it tests, or for a package such as `com.example`. */
const OWN_NAMES = /(?<=(?:^|\/)(?:tests?|spec|src\/\w+\/(?:java|kotlin|scala|groovy))\/).*/;
const NO_SUITE = /(?:^|\/)(?:data|resources|assets|static|public|generated|samples|examples)\/|conftest\.py$/;

async function ownPaths(project: Project, tree: string): Promise<string[]> {
  return (await pathsIn(project, tree)).filter((path) => !NOT_THE_PROJECTS_OWN.test(path.replace(OWN_NAMES, "")));
}

/** Shallowest first. */
function foldersWith(manifest: RegExp, paths: string[]): string[] {
  const depthOf = (path: string): number => path.split("/").length - 1;
  const manifests = paths
    .filter((path) => manifest.test(posix.basename(path)) && depthOf(path) <= MAX_DEPTH)
    .filter((path) => !testArtifactKind(`${posix.dirname(path)}/`));
  return [...new Set(manifests.sort((a, b) => depthOf(a) - depthOf(b)).map((path) => posix.dirname(path)))];
}

function holds({ folder }: FoundStack, path: string): boolean {
  return folder === "." || path.startsWith(`${folder}/`);
}

/** Beside a suite that was found, only a file with a runner's kind of name shows that there is another. */
function unrunAmong(paths: string[], stacks: FoundStack[]): string[] {
  const suites = stacks.filter(({ checks }) => checks.tests);
  const isTelling = (path: string): boolean =>
    suites.length === 0
      ? isSource(path) || /\.(?:bats|feature|robot|t|exs|hcl)$/.test(path)
      : isSource(path) && isRunnersName(posix.basename(path)) && !NO_SUITE.test(path);
  return paths
    .filter((path) => !suites.some((stack) => holds(stack, path) && stack.runs.test(path)))
    .filter((path) => isTelling(path) && testArtifactKind(path) === "test file" && !path.endsWith("__init__.py"));
}

export async function findStacks(project: Project, tree: string): Promise<FoundStack[]> {
  const paths = await ownPaths(project, tree);
  const all = new Set(paths);
  const read = async ({ name, runs, recipe }: Stack, folder: string): Promise<FoundStack> => {
    const { install, build, checks, otherSuites = [], ...rest } = await recipe(openFolder(project, tree, all, folder));
    const there = (line?: string): string | undefined =>
      line && folder !== "." ? `cd ${pathWord(folder)} && ${line}` : line;
    const lines = Object.fromEntries(PURPOSES.map((purpose) => [purpose, there(checks[purpose])]));
    const others = otherSuites.flatMap((line) => there(line) ?? []);
    const placed = { install: there(install), build: there(build), checks: lines, otherSuites: others };
    return { ...rest, ...placed, name, runs, folder };
  };
  const found: FoundStack[] = [];
  for (const stack of STACKS) {
    for (const folder of stack.manifest ? foldersWith(stack.manifest, paths) : []) {
      const isCovered = found.some((above) => above.name === stack.name && !above.standsAlone && holds(above, folder));
      if (!isCovered) found.push(await read(stack, folder));
    }
  }
  for (const stack of STACKS.filter(({ isFallback }) => isFallback)) {
    if (found.some(({ name, folder }) => name === stack.name && folder === ".")) continue;
    const fallback = await read(stack, ".");
    const isWanted = (purpose: Purpose): boolean =>
      !found.some(({ checks }) => checks[purpose]) ||
      (purpose === "tests" && unrunAmong(paths, found).some((path) => stack.runs.test(path)));
    const checks = Object.entries(fallback.checks).filter(([purpose, line]) => line && isWanted(purpose as Purpose));
    if (checks.length > 0) found.push({ ...fallback, checks: Object.fromEntries(checks) });
  }
  return found;
}

/** The test files that none of these stacks has a command for. */
export async function unrunTestFiles(project: Project, tree: string, stacks: FoundStack[]): Promise<string[]> {
  return unrunAmong(await ownPaths(project, tree), stacks);
}

export function checksOf(stacks: FoundStack[]): FoundCheck[] {
  const found = new Map<string, FoundCheck>();
  for (const purpose of PURPOSES) {
    for (const { name: stack, folder, checks, build } of stacks) {
      const run = checks[purpose];
      const usual = folder === "." ? purpose : `${purpose}-${folder.replace(/[^\w.]+/g, "-").slice(-40)}`;
      let name = found.has(usual) ? `${usual}-${stack}` : usual;
      if (found.has(name)) name += `-${found.size}`;
      if (run) found.set(name, { name, purpose, run, build });
    }
  }
  return [...found.values()];
}
