import { constants, copyFileSync, existsSync, mkdirSync, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { copyDependencies, relocate } from "./dependency-copies.ts";
import { UserError } from "../errors.ts";
import { fileAt, git, headCommit, lines, quoted, resolveRevision, toText } from "../git/git.ts";
import { IndexListing } from "../git/index-listing.ts";
import {
  GITLINK,
  onIndex,
  type PrivateIndex,
  privateIndex,
  setEntries,
  withPrivateIndex,
} from "../git/private-index.ts";
import type { Project } from "../project/project.ts";
import { withScratchFolder } from "../process/scratch-folders.ts";
import { type Base, hasTree, removal } from "../git/tree-store.ts";
import { hashFiles, repositoryAt } from "../git/working-files.ts";

/** Lends `use` a clone outside the project that holds the kept tree `base`, with copies of the ignored dependencies. */
export async function withScratchCheckout<T>(
  project: Project,
  base: Base,
  use: (root: string) => Promise<T>,
): Promise<T> {
  if (!(await hasTree(project, base.tree))) {
    throw new UserError(
      `The task's base tree ${base.tree} is not stored in this checkout. Start again with --base REF.`,
    );
  }
  return withScratchFolder(async (folder) => {
    const root = join(folder, basename(project.root) || "project");
    await withPrivateIndex(project, {}, (source) => checkOut(source, base, root));
    return use(root);
  });
}

/** The variables that lead into the project, such as the PATH of an activated virtualenv, pointed at its checkout. */
export function scratchEnvironment(project: Project, root: string): Record<string, string> {
  const moved = Object.entries(process.env).map(([name, value = ""]) => {
    return [name, relocate(value, { from: project.root, to: root })] as const;
  });
  return Object.fromEntries(moved.filter(([name, value]) => value !== process.env[name]));
}

async function checkOut(source: PrivateIndex, base: Base, root: string): Promise<void> {
  const commit = (base.commit && (await resolveRevision(source, `${base.commit}^{commit}`))) || null;
  await cloneWithoutFiles(source, commit, root);

  // The user's repository writes the files, since the filters and line-ending settings are in its config.
  const index = privateIndex(source, { ...source, indexFile: join(root, ".git", "index") });
  const writer = { ...index, root, env: { ...index.env, GIT_DIR: source.gitFolder, GIT_WORK_TREE: root } };
  await onIndex(writer, ["read-tree", base.tree]);
  const listing = await IndexListing.of(writer);
  await copyUnstoredFiles(source, writer, listing, { ...base, commit });
  await onIndex(writer, ["checkout-index", "--all", "--force", "--index"]);

  for (const { path, hash } of listing.unwatched().filter(({ mode }) => mode === GITLINK)) {
    const repository = await repositoryAt(source.root, path);
    if (!repository) continue;
    const nested = privateIndex(repository, source);
    const tree = await resolveRevision(nested, `${hash}^{tree}`);
    if (!tree) continue;
    await checkOut(nested, { tree, commit: tree === hash ? await headCommit(nested) : hash }, join(root, toText(path)));
  }
  await copyDependencies({ from: source.root, to: root });
}

/** A clone, because `git worktree add` would leave an entry in the user's `.git` after a crash. */
async function cloneWithoutFiles(source: PrivateIndex, commit: string | null, root: string): Promise<void> {
  const options = ["--quiet", "--shared", "--no-checkout", "--template=", "--origin=origin"];
  await git({ root: dirname(root) }, ["clone", ...options, "--", source.root, root]);
  const borrowed = [source.objectFolder, source.store].filter((folder) => existsSync(folder));
  mkdirSync(join(root, ".git/objects/info"), { recursive: true });
  writeFileSync(join(root, ".git/objects/info/alternates"), borrowed.map((folder) => `${quoted(folder)}\n`).join(""));
  // With no remote, a check that pushes cannot reach the user's repository.
  await git({ root }, ["config", "--remove-section", "remote.origin"]);
  const head = commit ? ["update-ref", "--no-deref", "HEAD", commit] : ["symbolic-ref", "HEAD", "refs/heads/baseline"];
  await git({ root }, head);
}

/** A huge uncommitted file was kept by its hash alone. It is copied if it is still the same, and else left out. */
async function copyUnstoredFiles(
  source: PrivateIndex,
  writer: PrivateIndex,
  listing: IndexListing,
  { tree, commit }: Base,
): Promise<void> {
  const list = ["rev-list", "--objects", "--no-object-names", "--missing=print", tree];
  const objects = lines(await git(source, [...list, ...(commit ? [`^${commit}^{tree}`] : []), "--"]));
  const missing = new Set(objects.filter((line) => line.startsWith("?")).map((line) => line.slice(1)));
  if (missing.size === 0) return;
  const entries = [...listing.startingWith("")].filter(({ hash }) => missing.has(hash));
  const paths = entries.map(({ path }) => path);
  const present = await hashFiles(source, paths);
  for (const { path } of entries.filter(({ path, hash }) => present.get(path) === hash)) {
    mkdirSync(fileAt(writer.root, dirname(path)), { recursive: true });
    copyFileSync(fileAt(source.root, path), fileAt(writer.root, path), constants.COPYFILE_FICLONE);
  }
  await setEntries(writer, entries.map(removal));
}
