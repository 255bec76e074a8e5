import { readFileSync } from "node:fs";
import { join } from "node:path";
import { sha256 } from "../hash.ts";
import { UserError } from "../errors.ts";
import { pluginRoot } from "../project/installation.ts";
import { runProcess } from "../process/processes.ts";
import { isIgnored } from "../project/project.ts";
import { withScratchFolder } from "../process/scratch-folders.ts";
import { isTaken, readRaw, requireWritable, template, writeRaw } from "./files.ts";

const WORKFLOW = ".github/workflows/crucible.yml";
const FOLDER = ".crucible/ci";
const ARCHIVE = `${FOLDER}/crucible.tgz`;
const VERIFIES_ONE_RUN =
  "It does not run `verify --base`, so it checks one run and not the whole branch. Delete it and run this again for one that does.";
const PINNED_HASH = /(?<=CRUCIBLE_SHA256: ["']?)[0-9a-f]{64}/;

/**
 * Crucible is on no registry, so the repository carries the copy that its CI runs. A workflow that is already there is
 * the user's to edit: only the copy's hash in it is ever changed.
 */
export async function planWorkflow(root: string, force: boolean): Promise<() => string> {
  const existing = readRaw(join(root, WORKFLOW));
  if (existing !== undefined && !PINNED_HASH.test(existing)) {
    throw new UserError(`${WORKFLOW} exists and is not Crucible's. Rename it. Nothing was changed.`);
  }
  const advice = existing === undefined || existing.includes("verify --base") ? "" : ` ${VERIFIES_ONE_RUN}`;
  if (existing !== undefined && isTaken(join(root, ARCHIVE)) && !force) {
    return () => `${WORKFLOW} is there already. Add --force to give it this version of Crucible.${advice}`;
  }
  for (const path of [WORKFLOW, `${FOLDER}/.gitignore`]) {
    requireWritable(join(root, path));
    if (await isIgnored(root, path)) {
      throw new UserError(`Git ignores ${path}, so CI would not get it. Change that ignore rule. Nothing was changed.`);
    }
  }
  const archive = await packPlugin();
  const hash = sha256(archive);
  return () => {
    writeRaw(join(root, ARCHIVE), archive.toString("latin1"));
    writeRaw(join(root, FOLDER, ".gitignore"), "!*.tgz\n");
    writeRaw(join(root, FOLDER, ".gitattributes"), "*.tgz binary -filter\n");
    writeRaw(join(root, WORKFLOW), existing?.replace(PINNED_HASH, hash) ?? template("ci/github.yml", { hash }));
    return `Wrote ${WORKFLOW} and ${ARCHIVE}, the copy of Crucible that it runs. Commit both.${advice}`;
  };
}

function packPlugin(): Promise<Buffer> {
  return withScratchFolder(async (folder) => {
    const file = join(folder, "crucible.tgz");
    // The compiled code is most of the size, and fits only the Node that built it.
    const args = ["-czf", file, "--exclude=dist/compiled", ".claude-plugin", "bin", "dist"];
    const env = { COPYFILE_DISABLE: "1" };
    const { exitCode, stderr } = await runProcess({ command: "tar", args, cwd: pluginRoot(), env, timeoutMs: 120_000 });
    if (exitCode !== 0) throw new UserError(`\`tar\` could not pack Crucible for CI: ${stderr.trim()}`);
    return readFileSync(file);
  });
}
