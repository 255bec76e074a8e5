import { statSync } from "node:fs";
import { join } from "node:path";
import type { CapturedTarget } from "../../../machines/patterns/search.ts";
import type { Finding } from "../../../machines/schemas/finding.ts";
import { bytesOf, type Exhibit, fileExhibit, linesOf } from "../../agents/briefs/exhibit.ts";
import { patchExhibits } from "../../agents/briefs/patch.ts";
import type { Material } from "../../agents/briefs/patterns/briefs.ts";
import { readArtifact } from "../../evidence/artifacts.ts";
import { changedPaths, diffTrees } from "../../git/diff.ts";
import { filePatches } from "../../git/patch-rows.ts";
import { filesOfTree } from "../../git/tree-files.ts";
import { writeWithFolders } from "../../process/writing.ts";
import { named, present } from "../../text/phrases.ts";
import type { PatternJob, PatternState } from "./job.ts";
import { sourceText, type StoredChange } from "./locator.ts";
import { isAmong, presentTree } from "./target.ts";

/** How much code a brief can show whole, beside its line numbers and its other sections. */
const SHOWN_BYTES = 100_000;
/** What an exhibit's frame takes, less the path. */
const FRAME_BYTES = 70;
const EXCERPT_LINES = 40;
const MOST_NAMED = 10;
const TOO_LARGE = "The target is larger than one brief. The finder was shown a part, and told where to read the rest.";

export async function captureTarget({ run, root, artifacts }: PatternJob): Promise<CapturedTarget> {
  const { project, context } = run;
  const { from, paths } = context.request.target;
  const tree = await presentTree(project, context.request.target);
  if (from === undefined) {
    const files = (await filesOfTree(project, tree)).filter((file) => isAmong(paths, file));
    const fits = batchesOf(root, files)[0]?.length === files.length;
    return { tree, files: files.length, warnings: fits || files.length === 0 ? [] : [TOO_LARGE] };
  }
  const diff = await diffTrees(project, from, tree);
  const files = diff.files.filter(({ path }) => isAmong(paths, path));
  if (files.length === 0) return { tree, files: 0, warnings: [] };
  const text = files.map(({ patch = "" }) => patch).join("");
  const leftOut = diff.leftOut
    .filter(({ path }) => isAmong(paths, path))
    .map(({ path, reason }) => `${path} (${reason})`);
  const warnings = present(
    leftOut.length > 0 && `Left out of the diff: ${named(leftOut, MOST_NAMED)}.`,
    bytesOf(text) > SHOWN_BYTES && TOO_LARGE,
  );
  const { restarts } = context.search;
  const name = restarts > 0 ? `change-${restarts + 1}.patch` : "change.patch";
  const patch = await artifacts.write(["reviews", name], text);
  return { tree, files: files.length, patch, warnings };
}

/** Where whole files do not fit in one brief, each round is shown the next batch. */
export async function materialOf(job: PatternJob): Promise<Material> {
  const { project, context } = job.run;
  const { from, paths } = context.request.target;
  const tree = context.search.capture?.tree ?? "";
  const othersThan = (shown: (string | undefined)[], all: string[]): string[] => {
    const known = new Set(shown);
    return all.filter((path) => isAmong(paths, path) && !known.has(path));
  };
  if (from !== undefined) {
    const patches = patchesOf(job);
    const changed = (await changedPaths(project, from, tree)).map(({ path }) => path);
    const shown = patches.map(({ name }) => name);
    return { patches, files: [], others: othersThan(shown, changed) };
  }
  const all = othersThan([], await filesOfTree(project, tree));
  const batches = batchesOf(job.root, all);
  const batch = batches[context.search.rounds.length % batches.length] ?? [];
  const files = batch.flatMap((path) => {
    const shown = sourceText(job.root, path);
    return shown === undefined ? [] : [fileExhibit(path, () => shown)];
  });
  return { patches: [], files, others: othersThan(batch, all) };
}

/** The stored diff. In a checkout it is also put at its own path, where a brief says that it can be read. */
export function patchesOf({ run, root }: PatternJob): Exhibit[] {
  const path = run.context.search.capture?.patch;
  if (path === undefined) return [];
  const patch = readArtifact(run, path);
  if (sizeOf(root, path) === undefined) writeWithFolders(join(root, path), patch);
  return patchExhibits(path, patch.toString());
}

export function changeOf(run: PatternState): StoredChange {
  const path = run.context.search.capture?.patch;
  return { path, files: path === undefined ? [] : filePatches(readArtifact(run, path).toString()) };
}

export function excerptOf(root: string, { file, line, code, removed }: Finding): Exhibit {
  if (removed || sizeOf(root, file) === undefined) return { path: file, read: () => code, lineNumber: () => line };
  const first = Math.max(1, line - EXCERPT_LINES);
  const lines = linesOf(sourceText(root, file) ?? "").slice(first - 1, line + EXCERPT_LINES);
  return { path: file, read: () => lines.join("\n"), lineNumber: (index) => first + index };
}

/** A file too large for any brief is in no batch, and nor is one that a sparse checkout lacks. */
function batchesOf(root: string, files: string[]): string[][] {
  const batches: string[][] = [];
  let room = 0;
  for (const file of files) {
    const size = (sizeOf(root, file) ?? Infinity) + FRAME_BYTES + file.length;
    if (size > SHOWN_BYTES) continue;
    if (size > room) {
      batches.push([]);
      room = SHOWN_BYTES;
    }
    batches.at(-1)?.push(file);
    room -= size;
  }
  return batches;
}

function sizeOf(root: string, path: string): number | undefined {
  return statSync(join(root, path), { throwIfNoEntry: false })?.size;
}
