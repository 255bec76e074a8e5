import { existsSync, mkdirSync, realpathSync, rmSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import * as z from "zod";
import { toText } from "../git/git.ts";
import { storeOf } from "../git/private-index.ts";
import { removeFolder } from "../process/scratch-folders.ts";
import { readRecord, writeRecord } from "../project/private-records.ts";
import type { Project } from "../project/project.ts";
import { IndexedFolder } from "./indexed-folder.ts";
import { type Contents, withIgnored } from "./contents.ts";
import { compareWithLive, type PartOfCopy, setFileTimes } from "./file-times.ts";
import { type BorrowedObjects, borrowObjects, writeGitFolder } from "./git-folder.ts";
import { copiesFolder, withKeptFolder } from "./kept-folders.ts";
import { writeMask } from "./mask.ts";
import { type MirrorTimes, mirror } from "./mirror.ts";
import { linkSiblings, type Relocation, relocateLinks } from "./relocation.ts";

/**
 * A `layer` is never written to, and gets the ignored files from an overlay. The others have copies of them: a `mounted`
 * one is seen at the project's real path, and a `moved` one where it is stored.
 */
export type CopyForm = "layer" | "mounted" | "moved";

export interface FrozenCopy {
  /** Where the files are stored. */
  folder: string;
  /** Where the checks see them. */
  root: string;
  /** What lies under a `layer`, from the top down. */
  underneath: string[];
  borrowed: BorrowedObjects[];
  /** For tools that cache by content, so that what one pass compiled serves the next. */
  caches: string;
}

export interface CopyRequest {
  contents: Contents;
  form: CopyForm;
  /** For an agent's copy, whose edits are taken back: no path is rewritten, and nothing outside is linked. */
  isVerbatim?: boolean;
  /** Whether the tree is committed in the copy, and not only staged. */
  isCommitted?: boolean | undefined;
  signal?: AbortSignal | undefined;
}

/** What a kept folder held when it was last filled. It is absent during an update, so a killed one starts afresh. */
const recordSchema = z.object({
  attributes: z.string(),
  parts: z.record(z.string(), z.object({ tree: z.string(), unbuilt: z.array(z.string()) })),
  mirrored: z.object({ began: z.number(), ended: z.number() }),
});
type CopyRecord = z.infer<typeof recordSchema>;

const TRUSTED_MS = 10 * 60 * 1000;

const recordIn = (kept: string): string => join(kept, "record.json");

/** Lends `use` a copy of a tree. It is kept afterwards, so that the next one costs only the difference. */
export function withFrozenCopy<T>(
  project: Project,
  request: CopyRequest,
  use: (copy: FrozenCopy) => Promise<T>,
): Promise<T> {
  const isReady = (kept: string): boolean =>
    readRecord(recordIn(kept), recordSchema)?.parts[""]?.tree === request.contents.parts[0]?.tree;
  const parent = copiesFolder(project.root, request.form === "moved");
  const wanted = { root: project.root, purpose: request.form, parent, isReady };
  return withKeptFolder(wanted, async (kept) => use(await fillFolder(project, request, kept)));
}

/** Makes a copy in `kept`, or brings the one that is there up to date. */
export async function fillFolder(project: Project, request: CopyRequest, kept: string): Promise<FrozenCopy> {
  const { contents, form } = request;
  const folder = join(kept, "copy", basename(project.root) || "project");
  const root = form === "moved" ? folder : project.root;
  const indexFolder = join(kept, "indexes");
  const caches = join(kept, "caches");
  const isRelocated = form === "moved" && !request.isVerbatim;
  const attributes = contents.parts.map((part) => part.attributes).join("");
  const record = readRecord(recordIn(kept), recordSchema);
  const last = record?.attributes === attributes && isFreeOfLinks(folder, contents) ? record : undefined;
  rmSync(recordIn(kept), { force: true });
  if (!last) await Promise.all([removeFolder(dirname(folder)), removeFolder(indexFolder)]);
  for (const needed of [folder, indexFolder, caches]) mkdirSync(needed, { recursive: true });

  const hasOutput = contents.ignored.size > 0;
  // Times only matter to a build, and an agent's copy may have nothing that was built.
  const needsTimes = hasOutput || !request.isVerbatim;
  const parts = contents.parts.map((part): PartOfCopy => {
    const checkoutAt = (top: string): IndexedFolder => new IndexedFolder(project, part, { top, indexFolder });
    const [copy, live] = [checkoutAt(folder), checkoutAt(project.root)];
    const isKnown = existsSync(copy.indexFile) && (!needsTimes || existsSync(live.indexFile));
    const before = isKnown ? last?.parts[part.prefix] : undefined;
    return { copy, live, lastTree: before?.tree, retimed: new Set(before?.unbuilt), unbuilt: [] };
  });
  const writing = writeFiles(request, parts, { from: project.root, to: folder }, last?.mirrored);
  const work = [writing, ...(needsTimes ? parts.map((part) => compareWithLive(part, contents)) : [])];
  // A failure waits for the rest: none may still be writing when the folder is lent again.
  await Promise.allSettled(work).then(() => Promise.all(work));

  const objectFolders = contents.parts.map(({ repository }) => repository.objectFolder);
  const borrowed = borrowObjects([storeOf(project), ...objectFolders], join(kept, "objects"));
  const next: CopyRecord = { attributes, parts: {}, mirrored: await writing };
  for (const part of parts) {
    const { copy, lastTree, retimed, unbuilt } = part;
    if (lastTree) await copy.filterAgain([...retimed]);
    if (isRelocated) relocateLinks(copy.root, retimed, { from: project.root, to: root });
    await setFileTimes(part);
    await writeGitFolder(copy, borrowed, request.isCommitted);
    next.parts[copy.part.prefix] = { tree: copy.part.tree, unbuilt };
  }
  if (isRelocated) linkSiblings(project.root, folder);
  writeRecord(recordIn(kept), next);
  const underneath = form === "layer" && hasOutput ? [writeMask(project.root, contents, kept), project.root] : [];
  return { folder, root, underneath, borrowed, caches };
}

/** A check may have left a link where a repository's folder was, and git would write through it. */
function isFreeOfLinks(folder: string, { parts }: Contents): boolean {
  const isFree = (path: string): boolean =>
    existsSync(path) ? realpathSync(path) === path : path !== folder && isFree(dirname(path));
  return parts.every(({ prefix }) => isFree(join(folder, toText(prefix), ".")));
}

/** Brings the files to the tree, and undoes what the last pass wrote. */
async function writeFiles(
  { contents, form, signal }: CopyRequest,
  parts: PartOfCopy[],
  folders: Relocation,
  last: MirrorTimes | undefined,
): Promise<MirrorTimes> {
  // No check writes to a layer, but a program that clears caches may have been here.
  const isIntact = last !== undefined && form === "layer" && Date.now() - last.ended < TRUSTED_MS;
  if (isIntact && parts.every(({ copy, lastTree }) => lastTree === copy.part.tree)) return last;
  for (const { copy, lastTree, retimed } of parts) {
    const touched = lastTree && !isIntact ? await copy.touched() : [];
    if (lastTree !== copy.part.tree || touched.length > 0) await copy.writeTree();
    for (const path of touched) retimed.add(path);
  }
  const move = form === "moved" ? folders : { ...folders, to: folders.from };
  return mirror({ contents: form === "layer" ? withIgnored(contents, []) : contents, folders, move, last, signal });
}
