import { constants, copyFileSync, mkdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { asFields, fields, fileAt, git, lines, notEntering, toText, unlessGitFails } from "../git/git.ts";
import { withStore } from "../git/private-index.ts";
import { hashFiles, statOf } from "../git/working-files.ts";
import { sha256 } from "../hash.ts";
import { removeFolder } from "../process/scratch-folders.ts";
import type { Project } from "../project/project.ts";
import { type Part, parentOf } from "./contents.ts";

const STAGED_ENTRY = /\d+ (\w+) \d\t([^\0]+)\0/g;

/** A folder of files, and an index of our own by which git compares it with a part's tree. */
export class IndexedFolder {
  readonly root: string;
  readonly indexFile: string;
  readonly #env: Record<string, string>;

  /** The user's repository does the work, since the filters and line-ending settings are in its config. */
  constructor(
    project: Project,
    readonly part: Part,
    { top, indexFolder }: { top: string; indexFolder: string },
  ) {
    this.root = join(top, toText(part.prefix), ".");
    this.indexFile = join(indexFolder, sha256(join(top, part.prefix)).slice(0, 16));
    const location = { GIT_DIR: part.repository.gitFolder, GIT_WORK_TREE: this.root, GIT_INDEX_FILE: this.indexFile };
    this.#env = { ...withStore(project).env, ...location };
  }

  #git(args: string[], paths?: string[]): Promise<string> {
    const whole = ["-c", "core.sparseCheckout=false", "-c", "index.sparse=false", "-c", "submodule.recurse=false"];
    return git({ root: this.root, env: this.#env }, [...whole, ...args], { input: paths && asFields(paths) });
  }

  /** Sets the index to the tree. No file is written. */
  async readTree(): Promise<void> {
    await this.#git(["read-tree", "--reset", "-i", this.part.tree]);
  }

  /** Brings the files to the tree, writing only those that differ. */
  async writeTree(): Promise<void> {
    mkdirSync(this.root, { recursive: true });
    const updated = await unlessGitFails(this.#git(["read-tree", "--reset", "-u", this.part.tree]));
    if (updated === undefined) await this.#writeAnew();
  }

  /**
   * Of these files, writes again those whose size is not the live one's. A filter may give more for the same blob than it
   * did, as after `git lfs pull`.
   */
  async filterAgain(paths: string[]): Promise<void> {
    const { attributes, repository } = this.part;
    const differs = (path: string): boolean => statOf(this.root, path)?.size !== statOf(repository.root, path)?.size;
    const outdated = attributes ? paths.filter(differs) : [];
    if (outdated.length === 0) return;
    for (const path of outdated) rmSync(fileAt(this.root, path), { force: true });
    await this.writeTree();
  }

  /** The files that have been touched since the index last recorded them. */
  async touched(): Promise<string[]> {
    return fields(await this.#git(["diff-files", "-z", "--name-only", "--ignore-submodules=all"]));
  }

  /** Records as unchanged each touched file whose content is still the tree's. */
  async refresh(): Promise<void> {
    await this.#git(["update-index", "-q", "--ignore-submodules", "--ignore-missing", "--refresh"]);
  }

  /** The files that the tree lacks and git does not ignore. */
  async extra(skippedFolders: string[]): Promise<string[]> {
    const skips = skippedFolders.map((folder) => notEntering(toText(folder)));
    return fields(await this.#git(["ls-files", "-z", "--others", "--exclude-standard", ...skips]));
  }

  /** A huge uncommitted file was kept by its hash alone. It is copied if it is still the same, and else left out. */
  async #writeAnew(): Promise<void> {
    const { repository, tree } = this.part;
    await removeFolder(this.root);
    rmSync(this.indexFile, { force: true });
    mkdirSync(this.root, { recursive: true });
    await this.readTree();
    const objects = lines(await this.#git(["rev-list", "--objects", "--no-object-names", "--missing=print", tree]));
    const missing = new Set(objects.filter((line) => line.startsWith("?")).map((line) => line.slice(1)));
    const entries = [...(await this.#git(["ls-files", "-z", "--stage"])).matchAll(STAGED_ENTRY)];
    const unstored = new Map(entries.flatMap(([, hash = "", path = ""]) => (missing.has(hash) ? [[path, hash]] : [])));
    await this.#git(["update-index", "-z", "--force-remove", "--stdin"], [...unstored.keys()]);
    await this.#git(["checkout-index", "--all", "--force", "--index"]);
    const present = await hashFiles(repository, [...unstored.keys()]);
    const unchanged = [...unstored].filter(([path, hash]) => present.get(path) === hash).map(([path]) => path);
    for (const path of unchanged) {
      mkdirSync(fileAt(this.root, parentOf(path)), { recursive: true });
      copyFileSync(fileAt(repository.root, path), fileAt(this.root, path), constants.COPYFILE_FICLONE);
    }
    await this.#git(["update-index", "-z", "--add", "--info-only", "--stdin"], unchanged);
  }
}
