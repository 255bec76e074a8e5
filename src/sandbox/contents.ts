import { readdirSync } from "node:fs";
import { UserError } from "../errors.ts";
import { fileAt, git, resolveRevision, unlessGitFails } from "../git/git.ts";
import { GITLINK, withStore } from "../git/private-index.ts";
import { entriesIn } from "../git/tree-files.ts";
import { repositoryAt } from "../git/working-files.ts";
import { ignoredPaths, ownFolders, type Repository } from "../git/checkout.ts";
import { ifReadable } from "../process/if-readable.ts";
import type { Project } from "../project/project.ts";

/** The project's repository or one nested in it, with the tree that the copy has there. Paths are raw. */
export interface Part {
  repository: Repository;
  /** Empty for the project's own. Otherwise it ends in a slash. */
  prefix: string;
  tree: string;
  /** The commit that a clean nested repository is at. */
  commit?: string;
  /** From the part's own top level. */
  files: string[];
  /** Changes when git would write the same blobs differently. */
  attributes: string;
}

/** All that a copy holds. Paths are raw, and from the project's top level. */
export interface Contents {
  parts: Part[];
  files: Set<string>;
  /** The folders that hold the tree's files, and those of nested repositories. */
  folders: Set<string>;
  /** The git-ignored paths as git lists them, with a slash after each folder. */
  listed: string[];
  /** The outermost git-ignored files and folders, which are taken from the live project. */
  ignored: Set<string>;
  /** The folders above those. */
  aboveIgnored: Set<string>;
  /** Crucible's own folders, which are left out even from within an ignored one. */
  hidden: string[];
}

type Origin = Omit<Part, "files" | "attributes">;
type Found = Pick<Contents, "parts" | "files" | "folders" | "listed">;
/** `links` has the hash of each nested repository. */
type Listing = Pick<Part, "files" | "attributes"> & { links: Map<string, string> };

const MOST_LISTINGS = 3;
const listings = new Map<string, Promise<Listing>>();

export function parentOf(path: string): string {
  return path.slice(0, Math.max(0, path.lastIndexOf("/")));
}

export function childOf(folder: string, name: string): string {
  return folder ? `${folder}/${name}` : name;
}

function addParents(folders: Set<string>, path: string): void {
  for (let folder = parentOf(path); folder && !folders.has(folder); folder = parentOf(folder)) folders.add(folder);
}

/** With no slash at the end. Git also lists what is in a folder that holds nothing but ignored files. */
export function outermostOf(listed: string[]): string[] {
  const outermost: string[] = [];
  let folder: string | undefined;
  for (const path of listed) {
    if (folder && path.startsWith(folder)) continue;
    folder = path.endsWith("/") ? path : undefined;
    outermost.push(folder?.slice(0, -1) ?? path);
  }
  return outermost;
}

export async function contentsOf(project: Project, tree: string): Promise<Contents> {
  const hidden = ownFolders(project);
  const found: Found = { parts: [], files: new Set(), folders: new Set(), listed: [] };
  await addPart(project, found, { repository: project, prefix: "", tree });
  const isHidden = (path: string): boolean => hidden.some((folder) => `${path}/`.startsWith(`${folder}/`));
  // Bytecode would make Python take the folder of a package that this tree lacks for an empty package.
  const isOrphan = (path: string): boolean => path.endsWith("/__pycache__") && !found.folders.has(parentOf(path));
  const isTaken = (path: string): boolean => !isHidden(path) && !found.files.has(path) && !isOrphan(path);
  return withIgnored({ ...found, hidden }, outermostOf(found.listed).filter(isTaken));
}

/** The same tree, with just these ignored paths. */
export function withIgnored(contents: Omit<Contents, "ignored" | "aboveIgnored">, paths: string[]): Contents {
  const aboveIgnored = new Set<string>();
  for (const path of paths) addParents(aboveIgnored, path);
  return { ...contents, ignored: new Set(paths), aboveIgnored };
}

/** What the live project has in the folders that an overlay shares with it, apart from the copy's files and those folders. */
export function liveEntriesBeside(root: string, { files, aboveIgnored }: Contents): string[] {
  const namesIn = (folder: string): string[] => ifReadable(() => readdirSync(fileAt(root, folder), "latin1")) ?? [];
  const entries = ["", ...aboveIgnored].flatMap((folder) => namesIn(folder).map((name) => childOf(folder, name)));
  return entries.filter((path) => !files.has(path) && !aboveIgnored.has(path));
}

/** Adds a part and those nested in it. */
async function addPart(project: Project, contents: Found, origin: Origin): Promise<void> {
  const { repository, prefix } = origin;
  const [{ files, attributes, links }, ignoredHere] = await Promise.all([
    listingOf(project, origin),
    ignoredPaths(repository.root),
  ]);
  contents.parts.push({ ...origin, files, attributes });
  for (const path of ignoredHere) contents.listed.push(prefix + path);
  for (const path of files) {
    addParents(contents.folders, prefix + path);
    contents.files.add(prefix + path);
  }
  for (const [path, hash] of links) {
    addParents(contents.folders, `${prefix}${path}/`);
    const nested = await nestedPart(project, prefix + path, hash);
    if (nested) await addPart(project, contents, nested);
  }
}

/** Every pass and role of a run asks about the same two trees, and a large one takes megabytes to list. */
function listingOf(project: Project, origin: Origin): Promise<Listing> {
  const key = `${origin.repository.root} ${origin.tree}`;
  const known = listings.get(key);
  if (known) return known;
  if (listings.size >= MOST_LISTINGS) listings.clear();
  const listing = list(project, origin);
  listings.set(key, listing);
  listing.catch(() => listings.delete(key));
  return listing;
}

async function list(project: Project, { repository, tree }: Origin): Promise<Listing> {
  const place = { ...withStore(project), root: repository.root };
  const output = await unlessGitFails(git(place, ["ls-tree", "-r", "-z", "--end-of-options", tree]));
  if (output === undefined) {
    throw new UserError(`The tree ${tree} is not stored in this checkout. Start again with --base REF.`);
  }
  const listing: Listing = { files: [], attributes: "", links: new Map() };
  for (const { mode, hash, path } of entriesIn(output)) {
    if (mode === GITLINK) listing.links.set(path, hash);
    else listing.files.push(path);
    if (path.endsWith(".gitattributes")) listing.attributes += mode + hash + path;
  }
  return listing;
}

/** `hash` is a commit, or the tree of a repository with edits. A submodule that was never fetched stays empty. */
async function nestedPart(project: Project, path: string, hash: string): Promise<Origin | undefined> {
  const repository = await repositoryAt(project.root, path);
  const tree =
    repository && (await resolveRevision({ ...withStore(project), root: repository.root }, `${hash}^{tree}`));
  if (!repository || !tree) return undefined;
  return { repository, prefix: `${path}/`, tree, ...(tree !== hash && { commit: hash }) };
}
