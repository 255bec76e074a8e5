import { rmSync } from "node:fs";
import { textOfFile } from "../text/decode.ts";
import { blobSizes, readBlobs } from "./blobs.ts";
import { storeBlob } from "./file-versions.ts";
import { git, type GitPlace, toRaw, toText } from "./git.ts";
import {
  GITLINK,
  type IndexEntry,
  type PrivateIndex,
  setEntries,
  withPrivateIndex,
  withStore,
  writeTree,
} from "./private-index.ts";
import type { Checkout } from "./checkout.ts";
import { DIFF_TREE, type TreeChange } from "./tree-changes.ts";

const MEGABYTE = 1024 * 1024;
const LARGEST_PATCH = MEGABYTE;
const LARGEST_TEXT = MEGABYTE;
const LARGEST_DIFF = 64 * MEGABYTE;
const HEADER = "\ndiff --git ";
const TOO_LARGE = "its change is larger than 1 MB";

type Patch = { patch: string; text?: string } | { reason: string };

type Taker = (change: TreeChange, raw: string) => void;

export interface PatchOptions {
  /** The modified files whose patch comes with all of their new text. */
  withText?: (path: string) => boolean;
  /** Of a nested repository: its path in the project, with a final slash. */
  prefix?: string;
  /** The changes that get neither a patch nor a reason. */
  unwanted?: ReadonlySet<TreeChange>;
}

/** Each change's unified diff, or the reason why it has none. `changes` is all that differs between the two trees, if they are given. */
export async function readPatches(
  project: Checkout,
  trees: [string, string] | undefined,
  changes: TreeChange[],
  { withText, prefix = "", unwanted = new Set() }: PatchOptions,
): Promise<Map<TreeChange, Patch>> {
  const patches = new Map<TreeChange, Patch>();
  const asked = changes.filter((change) => !unwanted.has(change));
  const sizes = await blobSizes(
    withStore(project),
    asked.flatMap(({ before, after }) => [before, after]),
  );
  for (const change of asked) {
    const reason = reasonToSkip(change, sizes);
    if (reason) patches.set(change, { reason });
  }
  const wanted = asked.filter((change) => !patches.has(change));
  if (wanted.length === 0) return patches;

  let room = LARGEST_DIFF;
  const keep = (change: TreeChange, raw: string): void => {
    if (raw.length > room) patches.set(change, { reason: `the diff is over ${LARGEST_DIFF / MEGABYTE} MB` });
    else {
      room -= raw.length;
      patches.set(change, { patch: toText(raw).replaceAll("\0", "␀") });
    }
  };
  const withNul: TreeChange[] = [];
  const take = (change: TreeChange, raw: string): void => {
    if (raw.includes("\0") && sizesOf(change, sizes).every((size) => size <= LARGEST_TEXT)) withNul.push(change);
    else if (raw.includes("\0")) patches.set(change, { reason: "binary" });
    else if (raw.length > LARGEST_PATCH) patches.set(change, { reason: TOO_LARGE });
    else keep(change, raw);
  };
  if (trees && wanted.length === changes.length) await streamPatches(withStore(project), trees, wanted, prefix, take);
  else await withPrivateIndex(project, {}, (index) => streamSome(index, wanted, prefix, take));
  if (withNul.length > 0) {
    await withPrivateIndex(project, {}, async (index) => {
      const originals = await asUtf8(index, withNul, (change, reason) => patches.set(change, { reason }));
      await streamSome(index, [...originals.keys()], prefix, (change, raw) =>
        keep(originals.get(change) ?? change, raw),
      );
    });
  }
  if (patches.size !== asked.length) throw new Error("git left files out of a diff");

  const modified = wanted
    .filter(({ path, status }) => status === "modified" && withText?.(prefix + path))
    .filter((change) => sizesOf(change, sizes)[1] <= LARGEST_TEXT);
  await readBlobs(
    withStore(project),
    modified.flatMap(({ after }) => after?.hash ?? []),
    (bytes, position) => {
      const found = patches.get(modified[position] as TreeChange);
      if (found && "patch" in found) found.text = textOfFile(bytes);
    },
  );
  return patches;
}

/** The changes that are to text, each with its sides stored again in UTF-8, and the change that it stands for. */
async function asUtf8(
  index: PrivateIndex,
  changes: TreeChange[],
  leaveOut: (change: TreeChange, reason: string) => void,
): Promise<Map<TreeChange, TreeChange>> {
  const hashes = changes.flatMap(({ before, after }) => [before, after].flatMap((entry) => entry?.hash ?? []));
  const texts = new Map<string | undefined, string | undefined>();
  await readBlobs(index, hashes, (bytes, position) => texts.set(hashes[position], textOfFile(bytes)));
  const store = async (entry: IndexEntry | undefined): Promise<IndexEntry | undefined> =>
    entry && { ...entry, hash: await storeBlob(index, toRaw(texts.get(entry.hash) ?? "")) };
  const originals = new Map<TreeChange, TreeChange>();
  for (const change of changes) {
    const { before, after } = change;
    if ([before, after].some((entry) => entry && texts.get(entry.hash) === undefined)) leaveOut(change, "binary");
    else if (texts.get(before?.hash) === texts.get(after?.hash)) leaveOut(change, "only its encoding changed");
    else originals.set({ ...change, before: await store(before), after: await store(after) }, change);
  }
  return originals;
}

function sizesOf({ before, after }: TreeChange, sizes: Map<string, number>): [before: number, after: number] {
  return [sizes.get(before?.hash ?? "") ?? 0, sizes.get(after?.hash ?? "") ?? 0];
}

/** A few changed lines of a large file, such as a lockfile, are still shown. */
function reasonToSkip(change: TreeChange, sizes: Map<string, number>): string | undefined {
  const sides = [change.before, change.after].filter((entry) => entry !== undefined);
  if (sides.some(({ mode }) => mode === GITLINK)) return "nested repository";
  if (sides.some(({ hash }) => !sizes.has(hash))) return "too large to keep, or no longer stored";
  const [before, after] = sizesOf(change, sizes);
  if (Math.abs(after - before) > LARGEST_PATCH) return TOO_LARGE;
  return after > LARGEST_DIFF ? `larger than ${LARGEST_DIFF / MEGABYTE} MB` : undefined;
}

/** Compares two trees of these files alone, since a list of paths may not fit on a command line. */
async function streamSome(index: PrivateIndex, changes: TreeChange[], prefix: string, take: Taker): Promise<void> {
  if (changes.length === 0) return;
  const treeOf = async (side: "before" | "after"): Promise<string> => {
    const entries = changes.flatMap((change) => change[side] ?? []);
    rmSync(index.indexFile, { force: true });
    await setEntries(index, entries);
    return writeTree(index);
  };
  await streamPatches(index, [await treeOf("before"), await treeOf("after")], changes, prefix, take);
}

/** Calls `take` once for each path, holding no more than that path's patch. One that is too large loses its middle. */
async function streamPatches(
  place: GitPlace,
  trees: [string, string],
  changes: TreeChange[],
  prefix: string,
  take: Taker,
): Promise<void> {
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
  await git(place, ["-c", "diff.suppressBlankEmpty=false", ...DIFF_TREE, ...options, ...trees, "--"], { onOutput });
  if (pending) takeNext(pending);
}
