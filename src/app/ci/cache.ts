// The evidence of a pull request's earlier pushes. Only what `crucible ci` wrote gets in, never what a branch committed.
import { cpSync, existsSync, mkdirSync, readdirSync, renameSync, rmdirSync, rmSync } from "node:fs";
import { dirname, join, relative, resolve } from "node:path";
import { UserError } from "../../errors.ts";
import { PROOF_FOLDER } from "../../evidence/folders.ts";
import { fields, git, toText } from "../../git/git.ts";
import { storeOf } from "../../git/private-index.ts";
import { runProcess } from "../../process/processes.ts";
import { withScratchFolder } from "../../process/scratch-folders.ts";
import { isInside } from "../../project/paths.ts";
import type { Project } from "../../project/project.ts";

/** One gzip stream, whose checksum shows any damage. */
const ARCHIVE = "evidence.tgz";
const TAR_MS = 600_000;

/** Runs `work` while whatever the branch committed in Crucible's private folders is out of the way. */
export async function withoutCommittedEvidence<T>(project: Project, work: () => Promise<T>): Promise<T> {
  const { commitProofs, evidenceDir } = project.config;
  // Format 1 committed a run's own folder. Beside a key that cannot stay, since an unfinished run would be carried on.
  const counted = project.target?.hasKey ? `${evidenceDir}/${PROOF_FOLDER}/` : `${evidenceDir}/`;
  const paths = (await trackedIn(project, foldersOf(project))).filter(
    (path) => !commitProofs || !path.startsWith(counted),
  );
  const aside = join(project.gitFolder, "crucible-set-aside");
  const moveAll = (from: string, to: string): void => {
    for (const path of paths) {
      mkdirSync(dirname(join(to, path)), { recursive: true });
      rmSync(join(to, path), { recursive: true, force: true });
      renameSync(join(from, path), join(to, path));
    }
  };
  moveAll(project.root, aside);
  // An empty folder would pass for a run whose journal is lost.
  for (const path of paths) removeEmptyFolders(project.root, dirname(path));
  try {
    return await work();
  } finally {
    moveAll(aside, project.root);
    rmSync(aside, { recursive: true, force: true });
  }
}

function removeEmptyFolders(root: string, folder: string): void {
  if (folder === "." || !existsSync(join(root, folder)) || readdirSync(join(root, folder)).length > 0) return;
  rmdirSync(join(root, folder));
  removeEmptyFolders(root, dirname(folder));
}

/** Says why, if there was a cache that could not be used. */
export async function restoreCache(project: Project, folder: string): Promise<string | undefined> {
  const archive = resolve(folder, ARCHIVE);
  // Some services cache only folders inside the checkout.
  if (isInside(project.root, archive)) await trackedIn(project, [relative(project.root, archive)]);
  if (!existsSync(archive)) return undefined;
  return withScratchFolder(async (scratch) => {
    const failure = await tar(scratch, ["-xzf", archive]);
    if (failure) return `The evidence of earlier pushes could not be read, so none of it counted: ${failure}`;
    for (const path of foldersOf(project).filter((name) => existsSync(join(scratch, name)))) {
      cpSync(join(scratch, path), join(project.root, path), { recursive: true, force: false, verbatimSymlinks: true });
    }
    return undefined;
  });
}

export async function saveCache(project: Project, folder: string, base: string): Promise<void> {
  const archive = resolve(folder, ARCHIVE);
  const packs = join(storeOf(project), "pack");
  for (const needed of [folder, packs]) mkdirSync(needed, { recursive: true });
  // A forced push takes these commits out of the next clone, and with them the files as they were judged.
  await git(project, ["pack-objects", "--revs", join(packs, "pack")], { input: `HEAD\n^${base}\n` });
  const names = toText(
    await git(project, ["--literal-pathspecs", "ls-files", "-z", "--others", "--", ...foldersOf(project)]),
  );
  const failure = await tar(project.root, ["-czf", `${archive}.new`, "--null", "-T", "-"], names);
  if (failure) throw new UserError(`The evidence could not be cached in ${folder}: ${failure}`);
  renameSync(`${archive}.new`, archive);
}

function foldersOf({ root, config, stateRoot }: Project): string[] {
  return [config.evidenceDir, relative(root, stateRoot)];
}

/** A link or submodule on the way to a folder would fill it with files that git does not list there. */
async function trackedIn(project: Project, folders: string[]): Promise<string[]> {
  const tops = folders.map((folder) => `:(literal,icase)${folder.split("/")[0]}`);
  const tracked = fields(await git(project, ["ls-files", "-z", "--", ...tops])).map(toText);
  const holds = (folder: string, path: string): boolean =>
    `${path}/`.toLowerCase().startsWith(`${folder}/`.toLowerCase());
  const detour = tracked.find((path) => folders.some((folder) => holds(path, folder)));
  if (detour) throw new UserError(`Git tracks ${detour}, where Crucible keeps its own records. Remove it from git.`);
  return tracked.filter((path) => folders.some((folder) => holds(folder, path)));
}

/** What went wrong, if anything. */
async function tar(cwd: string, args: string[], input?: string): Promise<string | undefined> {
  const { exitCode, stderr } = await runProcess({ command: "tar", args, cwd, input, timeoutMs: TAR_MS });
  return exitCode === 0 ? undefined : stderr.trim().split("\n")[0] || `tar exited with ${exitCode}`;
}
