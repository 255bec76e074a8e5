import { textOfFile } from "../text/decode.ts";
import { blobSizes, readBlobs } from "./blobs.ts";
import { git, toRaw, toText } from "./git.ts";
import { GITLINK, type IndexEntry, type PrivateIndex } from "./private-index.ts";
import { DIFF_TREE, type TreeChange } from "./tree-changes.ts";

const MEGABYTE = 1024 * 1024;
const LARGEST_PATCH = MEGABYTE;
const LARGEST_TEXT = MEGABYTE;
const LARGEST_DIFF = 64 * MEGABYTE;
const HEADER = "\ndiff --git ";
const SIDES = ["before", "after"] as const;
const TOO_LARGE = "its change is larger than 1 MB";

type Patch = { patch: string; text?: string } | { reason: string };

type Taker = (change: TreeChange, raw: string) => void;

export interface PatchOptions {
  /** The modified files whose patch comes with all of their new text. */
  withText?: (path: string) => boolean;
  /** Of a nested repository: its path in the project, with a final slash. */
  prefix?: string;
}

/** Each change's unified diff, or the reason why it has none. */
export async function readPatches(
  index: PrivateIndex,
  changes: TreeChange[],
  { withText, prefix = "" }: PatchOptions = {},
): Promise<Map<TreeChange, Patch>> {
  const patches = new Map<TreeChange, Patch>();
  const sizes = await blobSizes(index, changes.flatMap(sidesOf));
  const isSmall = (side?: IndexEntry): boolean => (sizes.get(side?.hash ?? "") ?? 0) <= LARGEST_TEXT;
  for (const change of changes) {
    const reason = reasonToSkip(change, sizes);
    if (reason) patches.set(change, { reason });
  }
  const wanted = changes.filter((change) => !patches.has(change));

  let room = LARGEST_DIFF;
  const keep = (change: TreeChange, raw: string): void => {
    if (raw.length > room) patches.set(change, { reason: `the diff is over ${LARGEST_DIFF / MEGABYTE} MB` });
    else {
      room -= raw.length;
      patches.set(change, { patch: toText(raw).replaceAll("\0", "␀") });
    }
  };
  const withNul: TreeChange[] = [];
  await streamPatches(index, wanted, prefix, (change, raw) => {
    if (raw.includes("\0") && sidesOf(change).every(isSmall)) withNul.push(change);
    else if (raw.includes("\0")) patches.set(change, { reason: "binary" });
    else if (raw.length > LARGEST_PATCH) patches.set(change, { reason: TOO_LARGE });
    else keep(change, raw);
  });

  const shownWhole = wanted.filter(
    ({ path, status, after }) => status === "modified" && withText?.(prefix + path) && isSmall(after),
  );
  const textOf = await readTexts(index, [
    ...withNul.flatMap(sidesOf),
    ...shownWhole.flatMap(({ after }) => after ?? []),
  ]);
  const inUtf8 = async (side?: IndexEntry): Promise<IndexEntry | undefined> =>
    side && { ...side, hash: await index.storeBlob(toRaw(textOf(side) ?? "")) };
  for (const change of withNul) {
    const { before, after } = change;
    if (sidesOf(change).some((side) => textOf(side) === undefined)) patches.set(change, { reason: "binary" });
    else if (textOf(before) === textOf(after)) patches.set(change, { reason: "only its encoding changed" });
    else {
      const recoded = { ...change, before: await inUtf8(before), after: await inUtf8(after) };
      await streamPatches(index, [recoded], prefix, (_, raw) => keep(change, raw));
    }
  }
  if (patches.size !== changes.length) throw new Error("git left files out of a diff");
  for (const change of shownWhole) {
    const found = patches.get(change);
    if (found && "patch" in found) found.text = textOf(change.after);
  }
  return patches;
}

/** A binary file has no text. */
async function readTexts(index: PrivateIndex, sides: IndexEntry[]): Promise<(side?: IndexEntry) => string | undefined> {
  const hashes = sides.map(({ hash }) => hash);
  const texts = new Map<string | undefined, string | undefined>();
  await readBlobs(index, hashes, (bytes, position) => texts.set(hashes[position], textOfFile(bytes)));
  return (side) => texts.get(side?.hash);
}

function sidesOf({ before, after }: TreeChange): IndexEntry[] {
  return [before, after].filter((side) => side !== undefined);
}

/** A few changed lines of a large file, such as a lockfile, are still shown. */
function reasonToSkip(change: TreeChange, sizes: Map<string, number>): string | undefined {
  const sides = sidesOf(change);
  if (sides.some(({ mode }) => mode === GITLINK)) return "nested repository";
  if (sides.some(({ hash }) => !sizes.has(hash))) return "too large to keep, or no longer stored";
  const [before = 0, after = 0] = SIDES.map((side) => sizes.get(change[side]?.hash ?? ""));
  if (Math.abs(after - before) > LARGEST_PATCH) return TOO_LARGE;
  return after > LARGEST_DIFF ? `larger than ${LARGEST_DIFF / MEGABYTE} MB` : undefined;
}

/** A tree of these files alone, since a list of paths may not fit on a command line. */
async function treeOfSide(index: PrivateIndex, changes: TreeChange[], side: "before" | "after"): Promise<string> {
  await index.set(changes.flatMap((change) => change[side] ?? []));
  return index.writeTree();
}

/** Calls `take` once for each path, holding no more than that path's patch. One that is too large loses its middle. */
async function streamPatches(index: PrivateIndex, changes: TreeChange[], prefix: string, take: Taker): Promise<void> {
  if (changes.length === 0) return;
  const trees = await Promise.all(SIDES.map((side) => treeOfSide(index.another(), changes, side)));
  const inOrder = changes.values();
  const takeNext = (raw: string): void => {
    const change = inOrder.next().value;
    if (change) take(change, raw);
  };
  let pending = "";
  let searched = 0;
  const onOutput = (raw: string): void => {
    if (searched > LARGEST_PATCH)
      [pending, searched] = [pending.slice(0, LARGEST_PATCH) + pending.slice(searched), LARGEST_PATCH];
    pending += raw;
    for (;;) {
      const next = pending.indexOf(HEADER, searched) + 1;
      const headerEnd = next === 0 ? -1 : pending.indexOf("\n", next);
      if (headerEnd === -1) {
        searched = next === 0 ? Math.max(searched, pending.length - HEADER.length) : next - 1;
        return;
      }
      // A file that became a link is printed as two patches with the same header.
      if (pending.startsWith(pending.slice(next, headerEnd + 1))) searched = headerEnd;
      else {
        takeNext(pending.slice(0, next));
        pending = pending.slice(next);
        searched = 0;
      }
    }
  };
  const format = ["--unified=3", `--src-prefix=a/${prefix}`, `--dst-prefix=b/${prefix}`];
  // Without --text, a `-diff` attribute would hide a text file from review.
  const options = ["--patch", ...format, "--text", "--no-ext-diff", "--no-textconv", "--end-of-options"];
  await git(index, ["-c", "diff.suppressBlankEmpty=false", ...DIFF_TREE, ...options, ...trees, "--"], { onOutput });
  if (pending) takeNext(pending);
}
