import { type Entry, GITLINK, onIndex, type PrivateIndex } from "./private-index.ts";

/** `tag` is H for an ordinary entry, M in a conflict, S under skip-worktree, and lower case under assume-unchanged. */
export interface ListedEntry extends Entry {
  tag: string;
}

/**
 * The entries of an index, left as the one sorted string that git printed. Only a few of them ever matter, and finding
 * those by bisection costs nothing beside making an object of each.
 */
export class IndexListing {
  readonly #text: string;

  private constructor(output: string) {
    this.#text = `\0${output}`;
  }

  static async of(index: PrivateIndex): Promise<IndexListing> {
    return new IndexListing(await onIndex(index, ["ls-files", "-z", "--stage", "-v"]));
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

  /** The entries whose changes `git status` does not report in full. */
  unwatched(): ListedEntry[] {
    const starts = this.#text.matchAll(new RegExp(`\0(?:[^H]|H ${GITLINK})`, "g"));
    return Array.from(starts, ({ index }) => this.#entryAt(index + 1));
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
