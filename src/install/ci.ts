import { readFileSync } from "node:fs";
import { join } from "node:path";
import { UserError } from "../errors.ts";
import { toRaw } from "../git/git.ts";
import { CI_ARCHIVE, CI_FOLDER, CI_WORKFLOW } from "../project/ci-files.ts";
import { pluginRoot } from "../project/installation.ts";
import { runProcess } from "../process/processes.ts";
import { isIgnored } from "../git/checkout.ts";
import type { Project } from "../project/project.ts";
import { withScratchFolder } from "../process/scratch-folders.ts";
import { judgesIn, workflowFor } from "./ci-workflow.ts";
import { isTaken, readRaw, requireWritable, writeRaw } from "./files.ts";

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
