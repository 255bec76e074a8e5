// Two trees, and whether a run's work is in the second. Local runs are in no commit, so only their content can tell.
import {
  isInHistory,
  isSameVersion,
  mergeVersions,
  treeWith,
  type Version,
  versionsIn,
} from "../../git/file-versions.ts";
import { fingerprintOn } from "../../git/fingerprint.ts";
import { type PrivateIndex, withPrivateIndex } from "../../git/private-index.ts";
import { formerBranchNames } from "../../git/reflog.ts";
import { rawPathOf, type TreeChange, treeChanges } from "../../git/tree-changes.ts";
import { treeOfCommit } from "../../git/tree-store.ts";
import { type Head, type Position, readPosition } from "../../git/trunk.ts";
import type { Project } from "../../project/project.ts";
import { type Apply, type Link, reversed } from "./chain.ts";
import { revList } from "../../git/git.ts";

export interface Sides {
  /** The commit that the work is counted from. None stands for no files. */
  base: string | null;
  /** A kept tree to compare with, in place of that commit's own. */
  from?: string;
  /** The work, as a commit or as a kept tree. By default it is the working tree. */
  commit?: string;
  tree?: string;
  /** Reads only the blobs that a clone would have, and the proofs that the commit holds, or else those in the working folder. */
  asClone?: boolean;
}

/** `edited`: other changes lie over the same lines, so it may or may not have been built on. */
export type Presence = "here" | "edited" | "gone";

/** With `keep`, the blobs that merges give can go into a kept tree. */
export function comparing<T>(
  project: Project,
  sides: Sides & { keep?: boolean },
  use: (comparison: Comparison) => Promise<T>,
): Promise<T> {
  return withPrivateIndex(project, sides, async (index) => {
    const { base, commit } = sides;
    const nothing = base === null ? await index.writeTree() : base;
    const tree = sides.tree ?? (await (commit ? treeOfCommit(index, commit) : fingerprintOn(index)));
    const from = sides.from ?? (await treeOfCommit(index, nothing));
    const changes = new Map((await treeChanges(index, from, tree)).map((change) => [rawPathOf(change), change]));
    const isLive = !sides.tree && !commit;
    return use(new Comparison(project, index, { ...sides, from, tree, isLive }, changes, readPosition(project)));
  });
}

/** `tree` with the changes between two commits made in it. */
export function withChanges(
  project: Project,
  tree: string,
  sides: Sides,
  onConflict: "ours" | "theirs",
): Promise<string> {
  return comparing(project, { ...sides, keep: true }, async ({ index, changes, apply }) => {
    const versionOf = await versionsIn(index, tree);
    const merged = new Map<string, Version>();
    for (const [path, { before, after }] of changes) {
      const applied = await apply(versionOf(path), { path, before, after, runIds: [] });
      if (applied || onConflict === "theirs") merged.set(path, applied ? applied.version : after);
    }
    return treeWith(index, tree, merged);
  });
}

export class Comparison {
  #oldNames?: Set<string>;
  #unchanged?: Promise<(path: string) => Version>;
  #commits?: Promise<string[]>;
  readonly #merged = new Map<string, Version>();
  readonly #stored = new Set<string>();

  constructor(
    readonly project: Project,
    readonly index: PrivateIndex,
    readonly sides: Sides & { from: string; tree: string; isLive: boolean },
    /** By raw path. */
    readonly changes: ReadonlyMap<string, TreeChange>,
    readonly position: Position,
  ) {}

  /** The commit that the work is, or lies on. */
  get tip(): string | null {
    return this.sides.commit ?? this.position.head.commit;
  }

  async versionsOf(path: string): Promise<{ before?: Version; after?: Version }> {
    const change = this.changes.get(path);
    if (change) return change;
    const version = (await (this.#unchanged ??= versionsIn(this.index, this.sides.from)))(path);
    return { before: version, after: version };
  }

  readonly apply: Apply = async (version, { path, before, after }) => {
    if (isSameVersion(version, before) || isSameVersion(version, after)) return { version: after };
    if (isSameVersion(before, after)) return { version };
    const sides = [version, before, after];
    const key = sides.map((side) => `${side?.mode} ${side?.hash}`).join();
    if (!this.#merged.get(key) && (!this.sides.asClone || (await this.#isInClone(path, sides)))) {
      this.#merged.set(key, await mergeVersions(this.index, version, before, after));
    }
    const merged = this.#merged.get(key);
    return merged && { version: merged };
  };

  /** Whether `version` has the link's change in it already. */
  async holds(version: Version, link: Link): Promise<boolean> {
    const applied = await this.apply(version, link);
    return applied !== undefined && isSameVersion(applied.version, version);
  }

  async presenceOf(link: Link): Promise<Presence> {
    const { before, after } = await this.versionsOf(link.path);
    if (!isSameVersion(after, before) && !isSameVersion(after, link.after)) await this.#storeContent(link.path, after);
    if (await this.holds(after, link)) return "here";
    return isSameVersion(before, after) || (await this.holds(after, reversed(link))) ? "gone" : "edited";
  }

  /**
   * Whether the work that a run changed these files for is this work. It is if all of it is here. Where only some is, or
   * it has been edited since, it is this work if it was done here, and what is missing did not go to another branch.
   */
  async includes(made: Head, files: ReadonlyMap<Link, Presence>): Promise<boolean> {
    const presences = [...files.values()];
    if (presences.every((presence) => presence === "gone")) return false;
    if (presences.every((presence) => presence === "here")) return true;
    const missing = [...files].flatMap(([link, presence]) => (presence === "here" ? [] : link));
    const isWhole = !presences.includes("gone");
    if (isWhole && (await this.#isIn(this.#range, missing))) return true;
    if (!(isWhole && presences.includes("here")) && !(await this.wasMadeHere(made))) return false;
    const elsewhere = ["--branches", "refs/stash", ...(this.position.trunk?.refs ?? []), `^${this.tip}`];
    return !(await this.#isIn(elsewhere, missing));
  }

  /** Whether the base's history has taken these changes in since `made`, whatever became of them there. */
  hasMerged(made: Head, links: Link[]): Promise<boolean> {
    const { base } = this.sides;
    return this.#isIn([`${base}`, `^${made.commit}`], base === made.commit ? [] : links);
  }

  /** On this branch, or on one that this branch went on from. On the trunk, only since the base. */
  async wasMadeHere({ branch, commit }: Head): Promise<boolean> {
    // The evidence of a pull request's check is all that pull request's.
    if (this.project.target) return true;
    const { head, branches, trunk } = this.position;
    const commits = await (this.#commits ??= revList(this.project, ["--ignore-missing", ...this.#range, "--"]));
    const isOwn = (one: string | null | undefined): boolean => one === this.sides.base || commits.includes(one ?? "");
    const wasRenamed = (name: string): boolean => (this.#oldNames ??= formerBranchNames(this.project)).has(name);
    const last = branch === null ? commit : branches.get(branch);
    const isThisBranch = this.tip === head.commit ? branch === head.branch : last === this.tip;
    if (branch !== null && branch !== trunk?.name && (isThisBranch || (!last && wasRenamed(branch)))) return true;
    return isOwn(commit) && (isThisBranch || isOwn(last));
  }

  /** A fingerprint of the working tree holds only hashes, and a merge needs an edited file's content. */
  async #storeContent(path: string, version: Version): Promise<void> {
    if (!this.sides.isLive || !version?.mode.startsWith("100") || this.#stored.has(path)) return;
    await this.index.another().addFiles([path], { content: true });
    this.#stored.add(path);
  }

  get #range(): string[] {
    return [`${this.tip}`, `^${this.sides.base}`];
  }

  #isIn(revisions: string[], links: Link[]): Promise<boolean> {
    const results = links.flatMap(({ path, after }) => (after ? { path, hash: after.hash } : []));
    return isInHistory(this.project, revisions, results);
  }

  async #isInClone(path: string, versions: Version[]): Promise<boolean> {
    const { before, after } = await this.versionsOf(path);
    const known = [before, after, ...this.#merged.values()];
    for (const version of versions) {
      if (known.some((other) => other?.hash === version?.hash)) continue;
      if (!(await this.#isIn([`${this.tip}`], [{ path, after: version, runIds: [] }]))) return false;
    }
    return true;
  }
}
