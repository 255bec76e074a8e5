import { constants, existsSync, readlinkSync } from "node:fs";
import { cp, writeFile } from "node:fs/promises";
import { isAbsolute, join, relative } from "node:path";
import picomatch from "picomatch";
import { UserError } from "../../errors.ts";
import { fingerprint } from "../../git/fingerprint.ts";
import { fileAt, GitError, toText } from "../../git/git.ts";
import { IndexListing } from "../../git/index-listing.ts";
import { type IndexEntry, removal, withPrivateIndex } from "../../git/private-index.ts";
import { exactPatch, applyChange, treeOfCheckout } from "../../git/apply-change.ts";
import { ensureStateFolder } from "../../git/checkout.ts";
import { openProject, type Project } from "../../project/project.ts";
import { withScratchCheckout } from "../../sandbox/scratch-checkout.ts";
import type { BackendRequest } from "./backend.ts";

const LINK = "120000";

/** Lends `use` a copy of the project without the hidden and git-ignored files. An executor's changes come back, however it ended. */
export async function inDisposableCopy<T>(
  { cwd, access, hidden = [] }: BackendRequest,
  use: (root: string) => Promise<T>,
): Promise<T> {
  const project = await openProject(cwd);
  const isHidden = picomatch(hidden, { dot: true });
  const isHiddenEntry = ({ path }: IndexEntry): boolean => isHidden(toText(path));
  const present = await fingerprint(project, { keep: true });
  const tree = await without(project, present, (entry) => isHiddenEntry(entry) || leadsOutside(project, entry));
  const work = async (root: string): Promise<T> => {
    await copyEvidence(project, root, isHidden);
    return use(root).finally(async () => {
      if (access !== "edit") return;
      await apply(project, tree, await without(project, await treeOfCheckout(project, tree, root), isHiddenEntry));
    });
  };
  return withScratchCheckout(project, { tree, ignored: false }, work);
}

function without(project: Project, tree: string, isLeftOut: (entry: IndexEntry) => boolean): Promise<string> {
  return withPrivateIndex(project, { keep: true }, async (index) => {
    await index.run(["read-tree", tree]);
    const entries = (await IndexListing.of(index)).startingWith("");
    return index.treeWith(tree, entries.filter(isLeftOut).map(removal));
  });
}

/** A write through such a link would not stay in the copy. */
function leadsOutside({ root }: Project, { mode, path }: IndexEntry): boolean {
  if (mode !== LINK) return false;
  const target = readlinkSync(fileAt(root, path));
  return isAbsolute(target) || join(path, "..", target).split("/")[0] === "..";
}

/** No tree holds the evidence, and a brief points to its captures and screenshots. */
async function copyEvidence(project: Project, root: string, isHidden: (path: string) => boolean): Promise<void> {
  if (!existsSync(project.evidenceRoot)) return;
  await cp(project.evidenceRoot, join(root, project.config.evidenceDir), {
    recursive: true,
    mode: constants.COPYFILE_FICLONE,
    filter: (path) => !isHidden(relative(project.root, path)),
  });
}

async function apply(project: Project, from: string, to: string): Promise<void> {
  try {
    await applyChange(project, from, to);
  } catch (error) {
    if (!(error instanceof GitError)) throw error;
    const kept = join(ensureStateFolder(project), `unapplied-${to.slice(0, 12)}.patch`);
    await writeFile(kept, await exactPatch(project, from, to), "latin1");
    throw new UserError(`Its edits clash with changes made meanwhile, and are kept in ${kept}. ${error.message}`);
  }
}
