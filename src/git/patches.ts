import { rmSync } from "node:fs";
import { type GitPlace, git, lines, toText } from "./git.ts";
import { GITLINK, type PrivateIndex, setEntries, withPrivateIndex, withStore, writeTree } from "./private-index.ts";
import type { Project } from "../project/project.ts";
import { DIFF_TREE, type TreeChange } from "./tree-changes.ts";

const MEGABYTE = 1024 * 1024;
const LARGEST_FILE = MEGABYTE;
const LARGEST_DIFF = 64 * MEGABYTE;
const USUAL_CONTEXT = 3;
const HEADER = "\ndiff --git ";

export type Patch = { patch: string } | { reason: string };

export interface PatchOptions {
  /** Each patch has all of its file's unchanged lines as context. */
  wholeFiles?: boolean;
  /** Of a nested repository: its path in the project, with a final slash. */
  prefix?: string;
  /** The changes that get neither a patch nor a reason. */
  unwanted?: ReadonlySet<TreeChange>;
}

/** Each change's unified diff, or the reason why it has none. `changes` is all that differs between the two trees. */
export async function readPatches(
  project: Project,
  trees: [string, string],
  changes: TreeChange[],
  { wholeFiles, prefix = "", unwanted = new Set() }: PatchOptions,
): Promise<Map<TreeChange, Patch>> {
  const patches = new Map<TreeChange, Patch>();
  const asked = changes.filter((change) => !unwanted.has(change));
  const sizes = await blobSizes(project, asked);
  for (const change of asked) {
    const reason = reasonToSkip(change, sizes);
    if (reason) patches.set(change, { reason });
  }
  const wanted = asked.filter((change) => !patches.has(change));
  if (wanted.length === 0) return patches;

  let room = LARGEST_DIFF;
  const judge = (raw: string): Patch => {
    if (raw.includes("\0")) return { reason: "binary" };
    if (raw.length > room) return { reason: `the diff is over ${LARGEST_DIFF / MEGABYTE} MB` };
    room -= raw.length;
    return { patch: toText(raw) };
  };
  const inOrder = wanted.values();
  const take = (raw: string): void => {
    const change = inOrder.next().value;
    if (change) patches.set(change, judge(raw));
  };
  const context = wholeFiles ? LARGEST_FILE : USUAL_CONTEXT;
  const format = [`--unified=${context}`, `--src-prefix=a/${prefix}`, `--dst-prefix=b/${prefix}`];
  if (wanted.length === changes.length) await streamPatches(withStore(project), trees, format, take);
  else {
    // Two trees of the wanted files alone, since a list of paths may not fit on a command line.
    await withPrivateIndex(project, {}, async (index) =>
      streamPatches(
        index,
        [await treeOfSide(index, wanted, "before"), await treeOfSide(index, wanted, "after")],
        format,
        take,
      ),
    );
  }
  if (patches.size !== asked.length) throw new Error(`git left files out of the diff of ${trees.join(" and ")}`);
  return patches;
}

/** A blob that was never stored has no size. */
async function blobSizes(project: Project, changes: TreeChange[]): Promise<Map<string, number>> {
  const entries = changes.flatMap(({ before, after }) => [before, after]);
  const input = entries.map((entry) => (entry && entry.mode !== GITLINK ? `${entry.hash}\n` : "")).join("");
  const query = ["cat-file", "--buffer", "--batch-check=%(objectname) %(objectsize)"];
  const answers = lines(input && (await git(withStore(project), query, { input }))).map((line) => line.split(" "));
  return new Map(answers.filter(([, size]) => size !== "missing").map(([hash = "", size]) => [hash, Number(size)]));
}

function reasonToSkip({ before, after }: TreeChange, sizes: Map<string, number>): string | undefined {
  const sides = [before, after].filter((entry) => entry !== undefined);
  if (sides.some(({ mode }) => mode === GITLINK)) return "nested repository";
  if (sides.some(({ hash }) => !sizes.has(hash))) return "too large to keep, or no longer stored";
  return sides.some(({ hash }) => (sizes.get(hash) ?? 0) > LARGEST_FILE) ? "larger than 1 MB" : undefined;
}

async function treeOfSide(index: PrivateIndex, changes: TreeChange[], side: "before" | "after"): Promise<string> {
  rmSync(index.indexFile, { force: true });
  await setEntries(
    index,
    changes.flatMap((change) => change[side] ?? []),
  );
  return writeTree(index);
}

/** Calls `take` once for each path, holding no more than that path's patch. */
async function streamPatches(
  place: GitPlace,
  trees: [string, string],
  format: string[],
  take: (raw: string) => void,
): Promise<void> {
  let pending = "";
  let searched = 0;
  const onOutput = (raw: string): void => {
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
        take(pending.slice(0, next));
        pending = pending.slice(next);
        searched = 0;
      }
    }
  };
  // Without --text, a `-diff` attribute would hide a text file from review.
  const options = ["--patch", ...format, "--text", "--no-ext-diff", "--no-textconv", "--end-of-options"];
  await git(place, ["-c", "diff.suppressBlankEmpty=false", ...DIFF_TREE, ...options, ...trees, "--"], { onOutput });
  if (pending) take(pending);
}
