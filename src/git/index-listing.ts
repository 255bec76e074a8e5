import { fields } from "./git.ts";
import { GITLINK, type IndexEntry, type PrivateIndex } from "./private-index.ts";

/** `tag` is H for an ordinary entry, M in a conflict, S under skip-worktree, and lower case under assume-unchanged. */
interface ListedEntry extends IndexEntry {
  tag: string;
}

/** An index's entries, left as the sorted rows that git printed: only a few ever matter, and bisection finds those. */
export class IndexListing {
  private constructor(
    readonly rows: string[],
    /** Raw. Empty unless they were asked for. A repository's path ends in a slash. */
    readonly untracked: string[],
  ) {}

  static async of(index: PrivateIndex, flags: string[] = []): Promise<IndexListing> {
    const rows = fields(await index.run(["ls-files", "-z", "--stage", "-v", ...flags]));
    // Git prints the untracked paths first, each after a question mark.
    const untracked = rows.filter((row) => row.startsWith("?")).map((row) => row.slice(2));
    return new IndexListing(rows.slice(untracked.length), untracked);
  }

  find(path: string): ListedEntry | undefined {
    const entry = entryOf(this.rows[this.#firstFrom(path)]);
    return entry.hash && entry.path === path ? entry : undefined;
  }

  /** A raw path has no character above 255. */
  startingWith(prefix: string): ListedEntry[] {
    return this.rows.slice(this.#firstFrom(prefix), this.#firstFrom(`${prefix}\u0100`)).map(entryOf);
  }

  /** The entries whose changes `git status` does not report in full. */
  unwatched(): ListedEntry[] {
    return this.rows.filter((row) => !row.startsWith("H") || row.startsWith(GITLINK, 2)).map(entryOf);
  }

  #firstFrom(path: string): number {
    let [low, high] = [0, this.rows.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if (entryOf(this.rows[middle]).path < path) low = middle + 1;
      else high = middle;
    }
    return low;
  }
}

function entryOf(row = ""): ListedEntry {
  const tab = row.indexOf("\t");
  const [tag = "", mode = "", hash = ""] = row.slice(0, tab).split(" ");
  return { tag, mode, hash, path: row.slice(tab + 1) };
}
