// A copy of a tree for an agent to read. Like a pass's, it is kept, so that the next one costs only the difference.
import { appendFileSync, mkdirSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import glob from "fast-glob";
import { fileAt } from "../git/git.ts";
import { removeFolder } from "../process/scratch-folders.ts";
import { isInside } from "../project/paths.ts";
import { ensureStateFolder } from "../git/checkout.ts";
import type { Project } from "../project/project.ts";
import { type Contents, contentsOf, parentOf, withIgnored } from "./contents.ts";
import { fillFolder } from "./frozen-copy.ts";
import { copiesFolder, withKeptFolder } from "./kept-folders.ts";
import { realPathOf } from "../process/if-readable.ts";

/**
 * The git-ignored files may be huge, so a `linked` copy only has links to them. So has one `inProject`, for a reader that
 * may not leave the project's folder. A `closed` one has its own, and no link that leads out.
 */
export type ReadingForm = "linked" | "inProject" | "closed";

export function withReadingCopy<T>(
  project: Project,
  { tree, form }: { tree: string; form: ReadingForm },
  use: (root: string) => Promise<T>,
): Promise<T> {
  // Test runners, linters and watchers pass over a folder of this name, and so do not find each file twice.
  const parent = form === "inProject" ? join(ensureStateFolder(project), "node_modules") : copiesFolder(project.root);
  return withKeptFolder({ root: project.root, purpose: form, parent }, async (kept) => {
    const whole = await contentsOf(project, tree);
    const contents = form === "closed" ? whole : withIgnored(whole, []);
    const { root } = await fillFolder(project, { contents, form: "moved", isVerbatim: true }, kept);
    if (form === "closed") removeLinksOut(root);
    else linkIgnored(project, whole, root);
    // Other tools, such as gofmt and docker, pass over nothing, so a copy in the project does not stay.
    return use(root).finally(() => form === "inProject" && removeFolder(kept));
  });
}

function linkIgnored(project: Project, { ignored, files, folders }: Contents, root: string): void {
  const isBelowFile = (path: string): boolean => path !== "" && (files.has(path) || isBelowFile(parentOf(path)));
  const linked = [...ignored].filter((path) => !folders.has(path) && !isBelowFile(path));
  for (const path of linked) {
    mkdirSync(fileAt(root, parentOf(path)), { recursive: true });
    symlinkSync(fileAt(project.root, path), fileAt(root, path));
  }
  // A rule such as `node_modules/` does not match a link.
  const rules = linked.map((path) => `\n/${path.replace(/[\\*?[ \n]/g, "?")}`);
  appendFileSync(join(root, ".git", "info", "exclude"), rules.join(""), "latin1");
}

function removeLinksOut(root: string): void {
  const options = { dot: true, onlyFiles: false, followSymbolicLinks: false, objectMode: true } as const;
  for (const { path, dirent } of glob.sync("**", { ...options, cwd: root })) {
    const file = join(root, path);
    if (dirent.isSymbolicLink() && !realPathOf(file).some((end) => isInside(root, end))) rmSync(file);
  }
}
