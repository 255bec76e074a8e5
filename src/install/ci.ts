import { readFileSync } from "node:fs";
import { join, posix } from "node:path";
import type { Config } from "../../machines/schemas/config.ts";
import { programOf } from "../../machines/schemas/roles.ts";
import { type FoundStack, findStacks } from "../checks/stacks/find-stacks.ts";
import { pathsIn } from "../checks/suites/test-files.ts";
import { fingerprint } from "../git/fingerprint.ts";
import { UserError } from "../errors.ts";
import { git, toRaw } from "../git/git.ts";
import { CI_ARCHIVE, CI_FOLDER, CI_WORKFLOW, neededVariables } from "../project/ci-files.ts";
import { pluginRoot } from "../project/installation.ts";
import { runProcess } from "../process/processes.ts";
import { isIgnored } from "../git/checkout.ts";
import type { Project } from "../project/project.ts";
import { withScratchFolder } from "../process/scratch-folders.ts";
import { isTaken, readRaw, requireWritable, template, writeRaw } from "./files.ts";
import { ALL_HOSTS } from "./hosts/hosts.ts";
import type { Installer } from "./hosts/installer.ts";

/**
 * Crucible is on no registry, so the repository carries the copy that its CI runs. A workflow that is already there is
 * the user's to edit, and is replaced only where it could not do the job.
 */
export async function planWorkflow(project: Project, host: string, force: boolean): Promise<() => Promise<string[]>> {
  const { root, config } = project;
  const existing = readRaw(join(root, CI_WORKFLOW));
  if (existing !== undefined && !existing.includes(CI_ARCHIVE)) {
    throw new UserError(`${CI_WORKFLOW} exists and is not Crucible's. Rename it. Nothing was changed.`);
  }
  const { programs, keys } = judgesIn(config, host);
  const flaw = existing === undefined ? undefined : flawOf(existing, keys);
  if (flaw && !force) {
    throw new UserError(`${CI_WORKFLOW} ${flaw}. Add --force to write it anew. Nothing was changed.`);
  }
  if (existing !== undefined && isTaken(join(root, CI_ARCHIVE)) && !force) {
    return async () => [`${CI_WORKFLOW} is there already. Add --force to give it this version of Crucible.`];
  }
  for (const path of [CI_WORKFLOW, `${CI_FOLDER}/.gitignore`]) {
    requireWritable(join(root, path));
    if (await isIgnored(root, path)) {
      throw new UserError(`Git ignores ${path}, so CI would not get it. Change that ignore rule. Nothing was changed.`);
    }
  }
  const archive = await packPlugin();
  return async () => {
    writeRaw(join(root, CI_ARCHIVE), archive.toString("latin1"));
    writeRaw(join(root, CI_FOLDER, ".gitignore"), "!*.tgz\n");
    writeRaw(join(root, CI_FOLDER, ".gitattributes"), "*.tgz binary -filter\n");
    if (existing !== undefined && !flaw) return [`Wrote ${CI_ARCHIVE}, the copy of Crucible that CI runs. Commit it.`];
    writeRaw(join(root, CI_WORKFLOW), toRaw(await workflowFor(project, programs, keys)));
    return [
      `Wrote ${CI_WORKFLOW} and ${CI_ARCHIVE}, the copy of Crucible that it runs.`,
      ...(flaw ? [`Put back any edits of yours that \`git diff ${CI_WORKFLOW}\` shows.`] : []),
      "Commit what setup wrote in a pull request of its own, and make `verify` a required check.",
      config.commitProofs
        ? `CI replays committed proofs: commit ${config.evidenceDir}/proofs/ with each change.`
        : `CI judges each pull request${keys.length > 0 ? `: give the repository the secret ${keys.join(" or ")}` : ""}.`,
    ];
  };
}

function flawOf(workflow: string, keys: string[]): string | undefined {
  if (!/\bcrucible ci\b/.test(workflow)) return "is an older Crucible's, and does not run `crucible ci`";
  return keys.length > 0 && !workflow.includes("secrets.") ? "passes no key, so CI could not judge" : undefined;
}

function packPlugin(): Promise<Buffer> {
  return withScratchFolder(async (folder) => {
    const file = join(folder, "crucible.tgz");
    // The compiled code is most of the size, and fits only the Node that built it.
    const args = ["-czf", file, "--exclude=dist/compiled", ".claude-plugin", "agents", "bin", "dist"];
    const env = { COPYFILE_DISABLE: "1" };
    const { exitCode, stderr } = await runProcess({ command: "tar", args, cwd: pluginRoot(), env, timeoutMs: 120_000 });
    if (exitCode !== 0) throw new UserError(`\`tar\` could not pack Crucible for CI: ${stderr.trim()}`);
    return readFileSync(file);
  });
}

/** The programs that would judge in CI, and the secrets that sign them in. A `cmd:` line may run any of them. */
function judgesIn({ agents, commitProofs }: Config, host: string): { programs: Installer[]; keys: string[] } {
  const named = commitProofs ? [] : Object.values({ default: host, ...agents }).map(programOf);
  const programs = ALL_HOSTS.filter(({ name }) => named.includes(name));
  return { programs, keys: (named.includes("cmd") ? ALL_HOSTS : programs).flatMap(({ keys }) => keys) };
}

async function workflowFor(project: Project, programs: Installer[], keys: string[]): Promise<string> {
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
