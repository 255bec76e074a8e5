// The parts of the GitHub workflow that depend on the project.
import { posix } from "node:path";
import type { Config } from "../../machines/schemas/config.ts";
import { programOf } from "../../machines/schemas/roles.ts";
import { type FoundStack, findStacks } from "../checks/stacks/find-stacks.ts";
import { pathsIn } from "../checks/suites/test-files.ts";
import { fingerprint } from "../git/fingerprint.ts";
import { git } from "../git/git.ts";
import { neededVariables } from "../project/ci-files.ts";
import type { Project } from "../project/project.ts";
import { template } from "./files.ts";
import { ALL_HOSTS } from "./hosts/hosts.ts";
import type { Installer } from "./hosts/installer.ts";

/** The programs that would judge in CI, and the secrets that sign them in. A `cmd:` line may run any of them. */
export function judgesIn({ agents, commitProofs }: Config, host: string): { programs: Installer[]; keys: string[] } {
  const named = commitProofs ? [] : Object.values({ default: host, ...agents }).map(programOf);
  const programs = ALL_HOSTS.filter(({ name }) => named.includes(name));
  return { programs, keys: (named.includes("cmd") ? ALL_HOSTS : programs).flatMap(({ keys }) => keys) };
}

export async function workflowFor(project: Project, programs: Installer[], keys: string[]): Promise<string> {
  const tree = await fingerprint(project, { keep: true });
  const [stacks, paths, inLfs] = await Promise.all([
    findStacks(project, tree),
    pathsIn(project, tree),
    git(project, ["ls-files", "--", ":(attr:filter=lfs)"]),
  ]);
  const steps = [
    ...programs.map(({ name, npm, version }) => `- run: command -v ${name} || npm install --global ${npm}@${version}`),
    ...stacks.flatMap((stack) => stepsOf(stack, paths)),
  ];
  const secrets = [
    ...neededVariables(project.config).flatMap((name) =>
      keys.includes(name) ? [] : `${name}: \${{ secrets.${name} }}`,
    ),
    ...keys.map((name) => `${name}: \${{ steps.crucible.outputs.from == 'base' && secrets.${name} || '' }}`),
  ];
  const parts: Record<string, string[]> = {
    checkout: [...(paths.includes(".gitmodules") ? ["submodules: recursive"] : []), ...(inLfs ? ["lfs: true"] : [])],
    installs: steps,
    secrets: secrets.length > 0 ? ["env:", ...secrets.map((line) => `  ${line}`)] : [],
  };
  const text = template("ci/github.yml", { node: String(Number.parseInt(process.versions.node, 10)) });
  return text.replace(/^( +)\{\{(\w+)\}\}\n/gm, (_, indent: string, name: string) =>
    [...new Set(parts[name])].map((part) => `${part.replace(/^/gm, indent)}\n`).join(""),
  );
}

function stepsOf({ tool, folder, install }: FoundStack, paths: string[]): string[] {
  const find = (...names: string[]): string | undefined =>
    [folder, "."].flatMap((place) => names.map((name) => posix.join(place, name))).find((path) => paths.includes(path));
  const pinned = find(".python-version");
  const known = template("ci/tools.yml", {
    pythonFile: pinned && scalar(pinned),
    goFile: scalar(find("go.work", "go.mod") ?? "go.mod"),
    ruby: find(".ruby-version") === ".ruby-version" ? ".ruby-version" : "ruby",
  });
  const needed = [...known.matchAll(/^# (.+)\n(-.+(?:\n .+)*)/gm)].flatMap(([, tools = "", step = ""]) =>
    tools.split(" ").includes(tool) && !step.endsWith("{{pythonFile}}") ? step : [],
  );
  return install ? [...needed, `- run: ${scalar(install)}`] : needed;
}

/** In quotes only where YAML might take it for something else. */
function scalar(text: string): string {
  return /^[\w.][\w ./&'=-]*$/.test(text) ? text : JSON.stringify(text);
}
