// Whether proved patches lead from one version of a file to another.
import { applyPatch, reversePatch, type StructuredPatch } from "diff";
import { contentOf, isSameVersion, mergeContents, type FileVersion, withContent } from "../../git/file-versions.ts";
import { toRaw } from "../../git/git.ts";
import type { FilePatch } from "../../git/patch-rows.ts";
import type { PrivateIndex } from "../../git/private-index.ts";

/** Any of the proofs may have been reverted since, so every subset is a chain. This bounds the search. */
const MOST_CHAINS = 64;
/** Git's own merge costs a process, so only the fullest chains get it. */
const MOST_MERGED = 3;
/** Git merges a change while the line on each side of it is untouched. That leaves two lines of context on each side. */
const LOOSE_CONTEXT = 4;

/** What one proof did to one file. */
export interface Link {
  runId: string;
  before?: FileVersion;
  after?: FileVersion;
  /** Raw. None for a file that is binary or too large. Most files are settled by their hashes, and never need these. */
  hunks(): StructuredPatch["hunks"];
}

interface Chain {
  end: FileVersion | undefined;
  /** The proofs that it is made of, oldest first. */
  runIds: string[];
}

export interface ChainSearch {
  /** The chain that ends at the goal, if one does. */
  toGoal?: Chain;
  /** The one that takes every link that it can. */
  longest: Chain;
  /** The one whose end differs least from the goal. */
  nearest(): Promise<Chain>;
}

/** Where the links, oldest first, can lead from `start`. */
export async function searchChains(
  index: PrivateIndex,
  start: FileVersion | undefined,
  links: Link[],
  goal: FileVersion | undefined,
): Promise<ChainSearch> {
  const direct = byIdAlone(start, links);
  if (direct.runIds.length === links.length && isSameVersion(direct.end, goal)) {
    return { toGoal: direct, longest: direct, nearest: async () => direct };
  }
  const read = reader(index, links);
  const follow = async (most: number): Promise<ChainSearch> => {
    let chains: Chain[] = [{ end: start, runIds: [] }];
    let toGoal = isSameVersion(direct.end, goal) ? direct : undefined;
    for (const link of links) {
      const next: Chain[] = [];
      for (const [position, chain] of chains.entries()) {
        const ends = await endsAfter(chain.end, link, read, position < MOST_MERGED ? index : undefined);
        next.push(...ends.map((end) => ({ end, runIds: [...chain.runIds, link.runId] })), chain);
      }
      toGoal = next.find(({ end }) => isSameVersion(end, goal)) ?? toGoal;
      chains = next
        .filter(({ end }, at) => next.findIndex((other) => isSameVersion(other.end, end)) === at)
        .slice(0, most);
    }
    const longest = chains[0] ?? direct;
    return { toGoal, longest, nearest: async () => toGoal ?? (await nearestOf(chains, goal, read)) ?? longest };
  };
  // Usually nothing was reverted, and the chain that takes every link is the one.
  const greedy = links.length > 1 ? await follow(1) : undefined;
  return greedy?.toGoal?.runIds.length === links.length ? greedy : follow(MOST_CHAINS);
}

async function nearestOf(
  chains: Chain[],
  goal: FileVersion | undefined,
  read: VersionReader,
): Promise<Chain | undefined> {
  if (chains.length === 1) return chains[0];
  const linesOf = async (version: FileVersion | undefined): Promise<Set<string>> =>
    new Set((version && (await read(version)))?.split("\n"));
  const wanted = await linesOf(goal);
  let best: { chain: Chain; distance: number } | undefined;
  for (const chain of chains) {
    const present = await linesOf(chain.end);
    const distance = present.size + wanted.size - 2 * [...present].filter((line) => wanted.has(line)).length;
    if (!best || distance < best.distance) best = { chain, distance };
  }
  return best?.chain;
}

/** Whether the file is as if the link had never been made. */
export async function isUndone(index: PrivateIndex, link: Link, present: FileVersion | undefined): Promise<boolean> {
  if (isSameVersion(present, link.before)) return true;
  if (!present || !link.before || !link.after || present.hash === link.after.hash) return false;
  const hunks = link.hunks();
  const content = await contentOf(index, present);
  return content !== undefined && hunks.length > 0 && hunks.every((hunk) => isAbsent(content, hunk.lines));
}

/** The file without the link's change. Where later changes are in the way, it is the file from before the link. */
export async function undo(
  index: PrivateIndex,
  link: Link,
  present: FileVersion | undefined,
): Promise<FileVersion | undefined> {
  if (!link.before) return undefined;
  const content = present ? await contentOf(index, present) : "";
  const { hunks } = reversePatch(patchOf(link));
  const undone =
    content !== undefined && hunks.length > 0
      ? patched(content, { ...link, hunks: () => hunks }, LOOSE_CONTEXT)
      : undefined;
  if (undone !== undefined) return withContent(link.before, undone);
  return (await contentOf(index, link.before)) === undefined ? present : link.before;
}

function isAbsent(content: string, hunk: string[]): boolean {
  const side = (mark: string): string =>
    hunk.flatMap((line) => (line.startsWith(" ") || line.startsWith(mark) ? line.slice(1) : [])).join("\n");
  const [before, after] = [side("-"), side("+")];
  return content.includes(before) && (!content.includes(after) || before.includes(after));
}

function byIdAlone(start: FileVersion | undefined, links: Link[]): Chain {
  return links.reduce<Chain>(
    (chain, { runId, before, after }) =>
      isSameVersion(chain.end, before) ? { end: after, runIds: [...chain.runIds, runId] } : chain,
    { end: start, runIds: [] },
  );
}

type VersionReader = (version: FileVersion) => Promise<string | undefined>;

/** A rebase leaves no commit that holds a proof's result, so that is rebuilt from the patch, and must have its hash. */
function reader(index: PrivateIndex, links: Link[]): VersionReader {
  const known = new Map<string, string | undefined>();
  const read: VersionReader = async (version) => {
    if (version.content !== undefined) return version.content;
    if (known.has(version.hash)) return known.get(version.hash);
    // Set first, since a later proof may lead back to this version.
    known.set(version.hash, undefined);
    known.set(version.hash, (await contentOf(index, version)) ?? (await rebuild(version)));
    return known.get(version.hash);
  };
  const rebuild = async (version: FileVersion): Promise<string | undefined> => {
    const link = links.find(({ after }) => after?.hash === version.hash);
    return link && resultOf(link, link.before ? await read(link.before) : "");
  };
  return read;
}

function resultOf(link: Link, before: string | undefined): string | undefined {
  const { after } = link;
  const content = before === undefined ? undefined : patched(before, link, 0);
  return after && content !== undefined && withContent(after, content).hash === after.hash ? content : undefined;
}

/** What the link can make of this version, by its patch and, where `merger` is given, by git's own merge. */
async function endsAfter(
  present: FileVersion | undefined,
  link: Link,
  read: VersionReader,
  merger: PrivateIndex | undefined,
): Promise<(FileVersion | undefined)[]> {
  const { before, after } = link;
  if (isSameVersion(present, before) || isSameVersion(present, after)) return [after];
  if (!present || !before || !after || ![present, before, after].every(({ mode }) => mode.startsWith("100"))) return [];
  const mode = before.mode === after.mode ? present.mode : after.mode;
  if (before.hash === after.hash) return [{ ...present, mode }];
  if (before.hash === present.hash) return [{ ...after, mode }];

  const ours = link.hunks().length > 0 ? await read(present) : undefined;
  if (ours === undefined) return [];
  const base = merger && (await read(before));
  const theirs = resultOf(link, base);
  const merged =
    merger && base !== undefined && theirs !== undefined
      ? await mergeContents(merger, [ours, base, theirs])
      : undefined;
  return [merged, patched(ours, link, LOOSE_CONTEXT)].flatMap((content) =>
    content === undefined ? [] : withContent({ ...present, mode }, content),
  );
}

export function patched(content: string, link: Link, fuzzFactor: number): string | undefined {
  const result = applyPatch(content, patchOf(link), { fuzzFactor, autoConvertLineEndings: false });
  return result === false ? undefined : result;
}

export function rawHunks({ hunks }: FilePatch): StructuredPatch["hunks"] {
  return hunks.map((hunk) => ({ ...hunk, lines: hunk.lines.map(toRaw) }));
}

function patchOf(link: Link): StructuredPatch {
  return { oldFileName: "", newFileName: "", oldHeader: "", newHeader: "", hunks: link.hunks() };
}
