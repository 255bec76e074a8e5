import { createHash } from "node:crypto";
import { constants, createReadStream } from "node:fs";
import { cp, lstat, mkdir, mkdtemp, readlink, rm, rmdir } from "node:fs/promises";
import { tmpdir } from "node:os";
import { isAbsolute, join } from "node:path";
import { hasCode, UserError } from "../../errors.ts";
import { fields, git, toText } from "../../git/git.ts";

/** Copies what git sees of the project, less `hidden`, to `folder`. `copyBack` applies what then changed there. */
export async function makeDisposableCopy(
  project: string,
  folder: string,
  hidden: string[],
): Promise<{ copyBack: () => Promise<void> }> {
  const copied = new Map<string, string | undefined>();
  await mkdir(folder);
  await git({ root: folder }, ["init", "--quiet"]);
  for (const path of await listFiles(project, hidden)) {
    const state = await stateOf(project, path);
    if (state === undefined || (await leadsOutside(project, path))) continue;
    await copy(project, folder, path);
    copied.set(path, state);
  }

  async function copyBack(): Promise<void> {
    const removed: string[] = [];
    const written: string[] = [];
    const contested: string[] = [];
    for (const path of new Set([...copied.keys(), ...(await listFiles(folder, hidden))])) {
      const state = await stateOf(folder, path);
      if (state === copied.get(path)) continue;
      (state === undefined ? removed : written).push(path);
      if ((await stateOf(project, path)) !== copied.get(path)) contested.push(path);
    }
    if (contested.length > 0) {
      const kept = await mkdtemp(join(tmpdir(), "crucible-edits-"));
      for (const path of written) await copy(folder, kept, path);
      throw new UserError(
        `Its edits were not applied, and are kept in ${kept}. They would overwrite files that it had not seen as they are now: ${contested.join(", ")}`,
      );
    }
    for (const path of removed) await rm(join(project, path));
    for (const path of written) {
      // Whatever is there may be a link, or a folder that the removals emptied.
      await rm(join(project, path), { force: true }).catch(() => rmdir(join(project, path)));
      await copy(folder, project, path);
    }
  }

  return { copyBack };
}

async function listFiles(root: string, hidden: string[]): Promise<Set<string>> {
  const excluded = hidden.map((glob) => `:(glob,exclude)${glob}`);
  const args = ["ls-files", "-z", "--cached", "--others", "--exclude-standard", "--", ".", ...excluded];
  return new Set(fields(toText(await git({ root }, args))));
}

/** Equal for equal files or links; `undefined` for anything else, a nested repository included. */
async function stateOf(root: string, path: string): Promise<string | undefined> {
  const file = join(root, path);
  const stats = await lstat(file).catch((error: unknown) => {
    if (!hasCode(error, "ENOENT", "ENOTDIR")) throw error;
  });
  if (stats?.isSymbolicLink()) return `link ${await readlink(file)}`;
  if (!stats?.isFile()) return undefined;
  const hash = createHash("sha256");
  for await (const chunk of createReadStream(file)) hash.update(chunk);
  return `file ${stats.mode & constants.S_IXUSR} ${hash.digest("hex")}`;
}

/** A write through such a link would not stay in the copy. */
async function leadsOutside(root: string, path: string): Promise<boolean> {
  if (!(await lstat(join(root, path))).isSymbolicLink()) return false;
  const target = await readlink(join(root, path));
  return isAbsolute(target) || join(path, "..", target).split("/")[0] === "..";
}

function copy(from: string, to: string, path: string): Promise<void> {
  return cp(join(from, path), join(to, path), { verbatimSymlinks: true, mode: constants.COPYFILE_FICLONE });
}
