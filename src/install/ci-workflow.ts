// The parts of the GitHub workflow that depend on the project.
import { posix } from "node:path";
import yaml from "js-yaml";
import type { Config } from "../../machines/schemas/config.ts";
import { programOf } from "../../machines/schemas/roles.ts";
import { type FoundStack, findStacks } from "../checks/stacks/find-stacks.ts";
import type { Tool } from "../checks/stacks/recipe.ts";
import { pathsIn } from "../checks/suites/test-files.ts";
import { fingerprint } from "../git/fingerprint.ts";
import { git } from "../git/git.ts";
import { neededVariables } from "../project/ci-files.ts";
import type { Project } from "../project/project.ts";
import { template } from "./files.ts";

interface Step {
  name?: string;
  uses?: string;
  with?: Record<string, string | boolean>;
  run?: string;
}

/** Gives the path of the first of these files that the stack's folder or the project's root has. */
type FileFinder = (...names: string[]) => string | undefined;

/** The versions that Crucible is tested with. */
const AGENTS: Record<string, { npm: string; keys: string[] }> = {
  claude: { npm: "@anthropic-ai/claude-code@2.1.358", keys: ["ANTHROPIC_API_KEY", "CLAUDE_CODE_OAUTH_TOKEN"] },
  codex: { npm: "@openai/codex@0.177.4", keys: ["CODEX_API_KEY"] },
  gemini: { npm: "@google/gemini-cli@0.72.0", keys: ["GEMINI_API_KEY"] },
};

const SETUP_GO = "actions/setup-go@4a3601121dd01d1626a1e23e37211e3254c1c06c # v6.4.0";
const SETUP_RUBY = "ruby/setup-ruby@afeafc3d1ab54a631816aba4c914a0081c12ff2f # v1.310.0";
const COREPACK: Step = { run: "npm install --global --force corepack && corepack enable" };
const JAVA: Step = {
  uses: "actions/setup-java@be666c2fcd27ec809703dec50e508c2fdc7f6654 # v5.2.0",
  with: { distribution: "temurin", "java-version": "21" },
};

/** GitHub's Ubuntu runner has the other tools already. */
const TOOL_STEPS: { [Key in Tool]?: (find: FileFinder) => Step[] } = {
  pnpm: () => [COREPACK],
  yarn: () => [COREPACK],
  bun: () => [{ run: "npm install --global bun" }],
  pip: pinnedPython,
  poetry: (find) => [...pinnedPython(find), { run: "pipx install poetry" }],
  uv: () => [{ run: "pipx install uv" }],
  maven: () => [JAVA],
  gradle: () => [JAVA],
  go: (find) => [{ uses: SETUP_GO, with: { "go-version-file": find("go.work", "go.mod") ?? "go.mod", cache: false } }],
  bundler: (find) => [
    {
      uses: SETUP_RUBY,
      with: { "ruby-version": find(".ruby-version") === ".ruby-version" ? ".ruby-version" : "ruby" },
    },
  ],
};

function pinnedPython(find: FileFinder): Step[] {
  const file = find(".python-version");
  const uses = "actions/setup-python@a309ff8b426b58ec0e2a45f0f869d46889d02405 # v6.2.0";
  return file ? [{ uses, with: { "python-version-file": file } }] : [];
}

/** The programs that would judge in CI, and the secrets that sign them in. A `cmd:` line may run any of them. */
export function judgesIn({ agents, commitProofs }: Config, host: string): { programs: string[]; keys: string[] } {
  const named = commitProofs ? [] : Object.values({ default: host, ...agents }).map(programOf);
  const programs = Object.keys(AGENTS).filter((program) => named.includes(program));
  const keyed = named.includes("cmd") ? Object.keys(AGENTS) : programs;
  return { programs, keys: keyed.flatMap((program) => AGENTS[program]?.keys ?? []) };
}

/** `host` fills the roles that the config leaves open. */
export async function workflowFor(project: Project, host: string): Promise<string> {
  const tree = await fingerprint(project, { keep: true });
  const [stacks, paths, inLfs] = await Promise.all([
    findStacks(project, tree),
    pathsIn(project, tree),
    git(project, ["ls-files", "--", ":(attr:filter=lfs)"]),
  ]);
  const { programs, keys } = judgesIn(project.config, host);
  const steps = [
    ...programs.map((program) => ({ run: `command -v ${program} || npm install --global ${AGENTS[program]?.npm}` })),
    ...stacks.flatMap((stack) => stepsOf(stack, paths)),
  ];
  const env = Object.fromEntries([
    ...neededVariables(project.config).map((name) => [name, `\${{ secrets.${name} }}`]),
    ...keys.map((name) => [name, `\${{ steps.crucible.outputs.from == 'base' && secrets.${name} || '' }}`]),
  ]);
  const parts: Record<string, object> = {
    checkout: { ...(paths.includes(".gitmodules") && { submodules: "recursive" }), ...(inLfs && { lfs: true }) },
    installs: [...new Map(steps.map((step) => [JSON.stringify(step), step])).values()],
    secrets: Object.keys(env).length > 0 ? { env } : {},
  };
  const text = template("ci/github.yml", { node: String(Number.parseInt(process.versions.node, 10)) });
  return text.replace(/^( +)\{\{(\w+)\}\}\n/gm, (_, indent: string, name: string) => asYaml(parts[name] ?? {}, indent));
}

function stepsOf({ tool, folder, install }: FoundStack, paths: string[]): Step[] {
  const find: FileFinder = (...names) =>
    [folder, "."].flatMap((place) => names.map((name) => posix.join(place, name))).find((path) => paths.includes(path));
  return [...(TOOL_STEPS[tool]?.(find) ?? []), ...(install ? [{ run: install }] : [])];
}

function asYaml(value: object, indent: string): string {
  if (Object.keys(value).length === 0) return "";
  // Quotes would make an action's version, which is a comment, part of its name. An expression reads better without.
  return yaml
    .safeDump(value, { lineWidth: -1, noRefs: true })
    .replace(/(?<=uses: )'.*|(?<=^ +\w+: )'\$\{\{.*/gm, (quoted) => yaml.safeLoad(quoted) as string)
    .replace(/^(?=.)/gm, indent);
}
