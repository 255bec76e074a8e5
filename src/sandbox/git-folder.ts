import { cpSync, existsSync, mkdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { fields, git, headCommit, lines, quoted, toRaw, unlessGitFails } from "../git/git.ts";
import type { Repository } from "../git/checkout.ts";
import type { IndexedFolder } from "./indexed-folder.ts";

/** What decides how git reads the files and whom it names. With no remote, a check that pushes reaches nothing. */
const CARRIED_SETTINGS =
  "^(core\\.(autocrlf|eol|filemode|ignorecase|precomposeunicode|symlinks)|extensions\\.objectformat|(filter|user)\\..*)$";
const CARRIED_FILES = ["shallow", "info/exclude", "info/attributes"];

/** A folder of objects that the copy's repository reads through `link`. In a sandbox it is mounted there. */
export interface BorrowedObjects {
  folder: string;
  link: string;
}

/** The folder that a repository's worktrees share. */
export function commonFolderOf({ gitFolder }: Repository): string {
  const pointer = join(gitFolder, "commondir");
  return existsSync(pointer) ? resolve(gitFolder, readFileSync(pointer, "utf8").trim()) : gitFolder;
}

/** The user's branches, tags and settings, as the raw files of a repository of its own. */
async function readGitFiles(copy: IndexedFolder, isCommitted: boolean): Promise<Record<string, string>> {
  const { repository, commit } = copy.part;
  const place = { root: repository.root };
  const [listing, settings = ""] = await Promise.all([
    git(place, ["for-each-ref", "--format=%(HEAD)%(objectname) %(refname)", "refs/heads", "refs/tags", "refs/remotes"]),
    unlessGitFails(git(place, ["config", "--local", "--includes", "-z", "--get-regexp", CARRIED_SETTINGS])),
  ]);
  const refs = lines(listing);
  const [, tip, branch] = /^\*(\w+) (.*)/m.exec(listing) ?? [];
  const present = commit ?? tip ?? (await headCommit(place));
  const made = isCommitted && !commit ? await commitIn(copy, present) : undefined;
  const head = branch && !commit ? `ref: ${branch}` : (made ?? present);
  const packed = refs.map((line) => (made && line.startsWith("*") ? `${made} ${branch}` : line.slice(1)));
  const version = settings.includes("extensions.objectformat") ? 1 : 0;
  return {
    HEAD: `${head ?? "ref: refs/heads/unborn"}\n`,
    "packed-refs": packed.map((line) => `${line}\n`).join(""),
    config: [`core.repositoryformatversion\n${version}`, "gc.auto\n0", ...fields(settings)].map(asSetting).join(""),
  };
}

/** A commit of the tree, which only the copy's repository gets. */
async function commitIn({ root, part: { repository, tree } }: IndexedFolder, parent: string | null): Promise<string> {
  const person = `Crucible <crucible@localhost> ${Math.floor(Date.now() / 1000)} +0000`;
  const headers = [`tree ${tree}`, ...(parent ? [`parent ${parent}`] : []), `author ${person}`, `committer ${person}`];
  const input = `${headers.join("\n")}\n\nchore: check this tree\n`;
  const place = { root: repository.root, env: { GIT_OBJECT_DIRECTORY: join(root, ".git", "objects") } };
  return (await git(place, ["hash-object", "-t", "commit", "-w", "--stdin"], { input })).trim();
}

/** `entry` is a key, a line break and a value, or a key alone for "true". */
function asSetting(entry: string): string {
  const [, section, subsection, name, value = "true"] =
    /^([^.]+)(?:\.(.*))?\.([^.\n]+)(?:\n([^]*))?$/.exec(entry) ?? [];
  return `[${section}${subsection === undefined ? "" : ` ${quoted(subsection)}`}]\n\t${name} = ${quoted(value)}\n`;
}

/** Links to the object folders, from a place that a sandbox can mount them at: the copy hides their real one. */
export function borrowObjects(folders: string[], linkFolder: string): BorrowedObjects[] {
  rmSync(linkFolder, { recursive: true, force: true });
  mkdirSync(linkFolder);
  return folders.filter(existsSync).map((folder, number) => {
    const link = join(linkFolder, String(number));
    symlinkSync(folder, link);
    return { folder, link };
  });
}

/** Makes the copy a repository with the user's history, in which the whole tree is staged. */
export async function writeGitFolder(copy: IndexedFolder, lent: BorrowedObjects[], isCommitted = false): Promise<void> {
  const [folder, common] = [join(copy.root, ".git"), commonFolderOf(copy.part.repository)];
  for (const name of ["refs/heads", "info", "objects/info"]) mkdirSync(join(folder, name), { recursive: true });
  const files = await readGitFiles(copy, isCommitted);
  files["objects/info/alternates"] = toRaw(lent.map(({ link }) => `${quoted(link)}\n`).join(""));
  for (const name of CARRIED_FILES)
    if (existsSync(join(common, name))) files[name] = readFileSync(join(common, name), "latin1");
  for (const [name, text] of Object.entries(files)) writeFileSync(join(folder, name), text, "latin1");
  // Git rereads the files that are as new as the index, so the index keeps its time.
  cpSync(copy.indexFile, join(folder, "index"), { preserveTimestamps: true });
}
