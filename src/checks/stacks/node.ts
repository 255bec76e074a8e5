import { scriptsOf } from "../suites/runner-settings.ts";
import { allOf, type Recipe, type TreeFolder } from "./recipe.ts";

interface PackageManager {
  tool: "npm" | "pnpm" | "yarn" | "bun";
  /** The files that give it away. */
  signs: string[];
  install: string;
  /** Goes before the name of a program that the package depends on. */
  exec: string;
  /** Goes before the name of a script, to run it in each package of a workspace that has it. */
  inEach: string;
  /** The same for a build, where `inEach` would not wait for the packages that it depends on. */
  inOrder?: string;
}

const NPM: PackageManager = {
  tool: "npm",
  signs: ["package-lock.json", "npm-shrinkwrap.json"],
  install: "npm ci",
  exec: "npx --no-install",
  inEach: "npm run --workspaces --if-present",
};
const YARN: PackageManager = {
  tool: "yarn",
  signs: [".yarnrc.yml"],
  install: "yarn install",
  exec: "yarn run",
  // One at a time, it would stop at the first package that fails.
  inEach: "yarn workspaces foreach --all --parallel --jobs 2 run",
  inOrder: "yarn workspaces foreach --all --topological-dev run",
};
const MANAGERS: PackageManager[] = [
  {
    tool: "pnpm",
    signs: ["pnpm-lock.yaml", "pnpm-workspace.yaml"],
    install: "pnpm install",
    exec: "pnpm exec",
    inEach: "pnpm -r --no-bail run",
  },
  YARN,
  // Yarn 1 fails on a package that lacks the script.
  { ...NPM, tool: "yarn", signs: ["yarn.lock"], install: "yarn install --frozen-lockfile" },
  {
    tool: "bun",
    signs: ["bun.lock", "bun.lockb", "bunfig.toml"],
    install: "bun install",
    exec: "bun run",
    inEach: "bun run --filter '*'",
  },
  NPM,
];
const SCRIPTS = {
  tests: ["test", "test:unit", "test:ci", "tests"],
  lint: ["lint"],
  types: ["typecheck", "type-check", "check-types"],
};
const OTHER_SUITE = /^(?:tests?[:-])?(?:e2e|integration|acceptance|browser|playwright|cypress)$/;
/** For tests that no script runs, by the package that they need. */
const RUNNERS = { vitest: "vitest run", jest: "jest", mocha: "mocha", "@playwright/test": "playwright test" };
const TEST_FILE = /[._](?:test|spec)\.[cm]?[jt]sx?$|(?:^|\/)test\/.*\.[cm]?[jt]s$/;
const MOST_TESTS_READ = 10;
/** From 15.5, Next.js can write the types of its routes without a build, which may need the internet for fonts. */
const NEXT_WITH_TYPEGEN = /"next"\s*:\s*"\D?(?:15\.[5-9]|1[6-9]|[2-9]\d|latest)/;

export async function nodeRecipe(folder: TreeFolder): Promise<Recipe> {
  // From version 2, Yarn needs no settings file, and only its lockfile's text tells it from the first.
  const isNewYarn = (await folder.read("yarn.lock")).includes("\n__metadata:");
  const manager = isNewYarn ? YARN : MANAGERS.find(({ signs }) => signs.some((name) => folder.inherits(name)));
  const { tool, install, exec, inEach, inOrder } = manager ?? { ...NPM, install: "npm install" };
  const manifest = await folder.read("package.json");
  const isWorkspace = /"workspaces"\s*:/.test(manifest) || /^packages:/m.test(await folder.read("pnpm-workspace.yaml"));
  const nested = isWorkspace ? folder.paths.filter((path) => path.endsWith("/package.json")) : [];
  const packages = await Promise.all(nested.map(folder.read));
  const uses = (name: string): boolean => [manifest, ...packages].some((text) => text.includes(`"${name}":`));

  function script(names: string[], each = inEach): string | undefined {
    const [own] = scriptsAmong(names, [manifest]);
    if (own) return own === "test" && tool !== "bun" ? `${tool} test` : `${tool} run ${own}`;
    return allOf(scriptsAmong(names, packages).map((name) => `${each} ${name}`));
  }

  const hasTypegen = NEXT_WITH_TYPEGEN.test(manifest) && folder.has("tsconfig.json");
  const types = script(SCRIPTS.types) ?? (hasTypegen ? `${exec} next typegen && ${exec} tsc --noEmit` : undefined);
  const build = script(["build"], inOrder);
  const tests = folder.paths.filter((path) => TEST_FILE.test(path));
  const [, runner] = Object.entries(RUNNERS).find(([name]) => tests.length > 0 && uses(name)) ?? [];
  return {
    tool,
    install: manifest ? install : undefined,
    build,
    checks: {
      lint: script(SCRIPTS.lint),
      types,
      build: !types && (uses("next") || uses("vite")) ? build : undefined,
      tests: script(SCRIPTS.tests) ?? (runner ? `${exec} ${runner}` : await builtInRunner(folder, tests, tool)),
    },
    otherSuites: Object.keys(scriptsOf(manifest))
      .filter((name) => OTHER_SUITE.test(name) && !scriptsOf(manifest).test?.includes(name))
      .map((name) => `${tool} run ${name}`),
    standsAlone: !isWorkspace,
  };
}

/** The first of `names` that each manifest has. */
function scriptsAmong(names: string[], manifests: string[]): string[] {
  const firstIn = (scripts: Record<string, string>): string | undefined =>
    names.find((name) => scripts[name] && !scripts[name].includes("no test specified"));
  return [...new Set(manifests.flatMap((manifest) => firstIn(scriptsOf(manifest)) ?? []))];
}

async function builtInRunner(folder: TreeFolder, tests: string[], tool: string): Promise<string | undefined> {
  const packages = folder.paths.flatMap((path) => /^.*\/(?=package\.json$)/s.exec(path) ?? []);
  const own = tests.filter((path) => tool === "bun" || !packages.some((other) => path.startsWith(other)));
  const sources = (await Promise.all(own.slice(0, MOST_TESTS_READ).map(folder.read))).join("\n");
  if (sources.includes("bun:test") || (tool === "bun" && own.length > 0)) return "bun test";
  return sources.includes("node:test") ? "node --test" : undefined;
}
