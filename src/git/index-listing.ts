import { type IndexEntry, GITLINK, onIndex, type PrivateIndex } from "./private-index.ts";

/** `tag` is H for an ordinary entry, M in a conflict, S under skip-worktree, and lower case under assume-unchanged. */
export interface ListedEntry extends IndexEntry {
  tag: string;
}

/**
 * The entries of an index, left as the one sorted string that git printed. Only a few of them ever matter, and finding
 * those by bisection costs nothing beside making an object of each.
 */
export class IndexListing {
  readonly #text: string;

  /** Raw. Empty unless they were asked for. A repository's path ends in a slash. */
  readonly untracked: string[];

  /** Git prints the untracked paths first, each after a question mark. */
  private constructor(output: string) {
    const text = `\0${output}`;
    const entriesStart = text.search(/\0(?!\?)/);
    this.untracked = text.slice(0, entriesStart).split("\0? ").slice(1);
    this.#text = text.slice(entriesStart);
  }

  static async of(index: PrivateIndex, flags: string[] = []): Promise<IndexListing> {
    return new IndexListing(await onIndex(index, ["ls-files", "-z", "--stage", "-v", ...flags]));
  }

  find(path: string): ListedEntry | undefined {
    const [first] = this.startingWith(path);
    return first?.path === path ? first : undefined;
  }

  *startingWith(prefix: string): Generator<ListedEntry> {
    for (let start = this.#firstFrom(prefix); start < this.#text.length; start = this.#after(start)) {
      const entry = this.#entryAt(start);
      if (!entry.path.startsWith(prefix)) return;
      yield entry;
    }
  }

  /** The part of the listing that a folder takes up, from 0 to 1. */
  shareOf(folder: string): number {
    const [start, end] = this.#rangeOf(folder);
    return (end - start) / this.#text.length;
  }

  *outside(folder: string): Generator<ListedEntry> {
    const [start, end] = this.#rangeOf(folder);
    for (let at = 1; at < start; at = this.#after(at)) yield this.#entryAt(at);
    for (let at = end; at < this.#text.length; at = this.#after(at)) yield this.#entryAt(at);
  }

  /** The entries whose changes `git status` does not report in full. */
  unwatched(): ListedEntry[] {
    const starts = this.#text.matchAll(new RegExp(`\0(?:[^H]|H ${GITLINK})`, "g"));
    return Array.from(starts, ({ index }) => this.#entryAt(index + 1));
  }

  /** A zero is the character after a slash. */
  #rangeOf(folder: string): [start: number, end: number] {
    return [this.#firstFrom(`${folder}/`), this.#firstFrom(`${folder}0`)];
  }

  #firstFrom(path: string): number {
    let low = 1;
    let high = this.#text.length;
    while (low < high) {
      const start = this.#text.lastIndexOf("\0", Math.floor((low + high) / 2) - 1) + 1;
      if (this.#entryAt(start).path < path) low = this.#after(start);
      else high = start;
    }
    return low;
  }

  #after(start: number): number {
    return this.#text.indexOf("\0", start) + 1;
  }

  #entryAt(start: number): ListedEntry {
    const tab = this.#text.indexOf("\t", start);
    const [tag = "", mode = "", hash = ""] = this.#text.slice(start, tab).split(" ");
    return { tag, mode, hash, path: this.#text.slice(tab + 1, this.#after(start) - 1) };
  }
}
