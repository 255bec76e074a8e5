import { randomUUID } from "node:crypto";
import { existsSync, mkdirSync, rmSync, writeFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { makeScratchFolder } from "../process/scratch-folders.ts";
import { asFields, type GitPlace, git, lines, quoted } from "./git.ts";
import { ensureStateFolder, type Checkout, type Repository } from "./checkout.ts";

/** Raw path. Mode "0" removes it. */
export interface IndexEntry {
  mode: string;
  hash: string;
  path: string;
}

export const GITLINK = "160000";

export function removal(entry: IndexEntry): IndexEntry {
  return { ...entry, mode: "0" };
}

export function storeOf(project: Checkout): string {
  return join(project.stateRoot, "objects");
}

/** For reading the repository's objects and the kept ones together. */
export function withStore(project: Checkout): GitPlace {
  return { root: project.root, env: alternates([storeOf(project)]) };
}

/** The index starts empty. Without `keep`, new objects are gone when `use` ends. */
export async function withPrivateIndex<T>(
  project: Checkout,
  { keep = false }: { keep?: boolean },
  use: (index: PrivateIndex) => Promise<T>,
): Promise<T> {
  if (keep) {
    ensureStateFolder(project);
    mkdirSync(join(storeOf(project), "pack"), { recursive: true });
  }
  const folder = makeScratchFolder();
  try {
    return await use(new PrivateIndex(project, folder, keep, project));
  } finally {
    rmSync(folder, { recursive: true, force: true, maxRetries: 3 });
  }
}

/** A repository seen through an index and an object folder of our own, so that git writes nothing in `.git`. */
export class PrivateIndex implements GitPlace {
  readonly root: string;
  readonly file: string;
  readonly env: Record<string, string>;

  constructor(
    readonly project: Checkout,
    private readonly folder: string,
    /** Whether new objects go into the lasting store. */
    readonly keep: boolean,
    readonly repository: Repository,
  ) {
    const store = storeOf(project);
    const objects = { GIT_OBJECT_DIRECTORY: keep ? store : folder, ...alternates([repository.objectFolder, store]) };
    this.root = repository.root;
    this.file = join(folder, randomUUID());
    this.env = { GIT_INDEX_FILE: this.file, ...objects };
  }

  /** An empty one that shares this one's new objects. */
  another(repository = this.repository): PrivateIndex {
    return new PrivateIndex(this.project, this.folder, this.keep, repository);
  }

  /** Runs a command on the whole index, whatever part of it is checked out. A private index needs no checksum. */
  run(args: string[], input?: string): Promise<string> {
    return git(this, ["-c", "core.sparseCheckout=false", "-c", "index.skipHash=true", ...args], { input });
  }

  /** Entering a path anew also clears its assume-unchanged and skip-worktree marks. */
  async set(entries: IndexEntry[]): Promise<void> {
    const records = entries.map(({ mode, hash, path }) => `${mode} ${hash}\t${path}`);
    if (records.length > 0) await this.run(["update-index", "-z", "--index-info"], asFields(records));
  }

  async addFiles(paths: string[], { content = this.keep } = {}): Promise<void> {
    const flags = ["--add", "--remove", "--replace", ...(content ? [] : ["--info-only"])];
    if (paths.length > 0) await this.run(["update-index", "-z", ...flags, "--stdin"], asFields(paths));
  }

  /** Takes raw content, and returns its id. */
  async storeBlob(content: string): Promise<string> {
    return (await this.run(["hash-object", "-w", "--stdin"], content)).trim();
  }

  async writeTree(): Promise<string> {
    return (await this.run(["write-tree", "--missing-ok"])).trim();
  }

  /** `tree` with these entries set. It replaces whatever the index held. */
  async treeWith(tree: string, entries: IndexEntry[]): Promise<string> {
    await this.run(["read-tree", tree]);
    // Removals first, since a file may take the place of a folder.
    await this.set(entries.toSorted((a, b) => Number(a.mode !== "0") - Number(b.mode !== "0")));
    return this.pin(await this.writeTree());
  }

  /**
   * Git writes no object that `.git` already has, so a kept tree may lean on a staged file that `git gc` later drops. This
   * copies into the store whatever HEAD does not hold, or a pull request's target, since it may lose HEAD to a force-push.
   */
  async pin(tree: string): Promise<string> {
    const store = storeOf(this.project);
    const pinned = join(store, "pinned");
    if (!this.keep || existsSync(join(pinned, tree))) return tree;
    const lasting = (this.repository === this.project && this.project.target?.commit) || "HEAD";
    const list = ["rev-list", "--objects", "--no-object-names", "--missing=allow-any", "--ignore-missing"];
    const uncommitted = lines(await git(this, [...list, tree, `^${lasting}^{tree}`, "--"]));
    const borrowed = uncommitted.filter((hash) => !existsSync(join(store, hash.slice(0, 2), hash.slice(2))));
    if (borrowed.length > 0) {
      const base = join(store, "pack", "pack");
      const pack = ["pack-objects", "--quiet", "--window=0", "--non-empty", "--honor-pack-keep", base];
      // The mark stops the next tree from packing the same objects again.
      for (const name of lines(await git(this, pack, { input: `${borrowed.join("\n")}\n` }))) {
        writeFileSync(`${base}-${name}.keep`, "");
      }
    }
    mkdirSync(pinned, { recursive: true });
    writeFileSync(join(pinned, tree), "");
    return tree;
  }
}

function alternates(folders: string[]): Record<string, string> {
  return { GIT_ALTERNATE_OBJECT_DIRECTORIES: folders.filter(existsSync).map(quoted).join(delimiter) };
}
