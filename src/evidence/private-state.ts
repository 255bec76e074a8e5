import { existsSync, lstatSync, readdirSync, readFileSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import glob from "fast-glob";
import type { Project } from "../project/project.ts";
import { journalPath, listRunIds } from "./run-ids.ts";
import { git, type GitPlace, lines, revList } from "../git/git.ts";
import { storeOf } from "../git/private-index.ts";
import { readPlainFile } from "./artifacts.ts";
import { readBlobs } from "../git/blobs.ts";

export const DAY_MS = 24 * 60 * 60 * 1000;
export const KEPT_MS = 30 * DAY_MS;
/** Folders of private state whose entries are only there to be looked at for a while. */
const EXPIRING = ["moved-aside", "patches", "output"];
const OBJECT_ID = /\b(?:[\da-f]{40}|[\da-f]{64})\b/g;
const ENDS_FOR_GOOD = /"event":\{"type":"(?:run\.abandoned|run\.concluded|audit\.decided)"[^\n]*\n$/;

/** Removes what has expired, and the kept trees that no run or record names. Returns the bytes that those took. */
export function pruneState(project: Project, writtenBefore: number): Promise<number> {
  for (const folder of EXPIRING.map((name) => join(project.stateRoot, name)).filter(existsSync)) {
    for (const path of readdirSync(folder).map((name) => join(folder, name))) {
      if (lstatSync(path).mtimeMs < Date.now() - KEPT_MS) rmSync(path, { recursive: true, force: true });
    }
  }
  const options = { cwd: project.stateRoot, deep: 2, absolute: true, followSymbolicLinks: false };
  // Whatever run was not pruned may be needed. The journals are not folded: a damaged one may yet be restored.
  const texts = [...glob.sync("**/*.json", options), ...listRunIds(project).map((id) => journalPath(project, id))]
    .map((path) => readPlainFile(path)?.toString("latin1") ?? "")
    .filter((text) => !ENDS_FOR_GOOD.test(text.slice(text.lastIndexOf("\n", text.length - 2) + 1)));
  return removeUnneededObjects(project, new Set(texts.flatMap((text) => text.match(OBJECT_ID) ?? [])), writtenBefore);
}

/**
 * Deletes from the private object store what none of `roots` leads to, and what HEAD holds anyway. It only ever deletes
 * whole files, so a crash loses nothing. Those written after `writtenBefore` stay. Returns the bytes freed.
 */
export async function removeUnneededObjects(
  project: Project,
  roots: Iterable<string>,
  writtenBefore: number,
): Promise<number> {
  const store = storeOf(project);
  if (!existsSync(store)) return 0;
  const storeAlone = { root: project.root, env: { GIT_OBJECT_DIRECTORY: store } };
  const [listing, committed] = await Promise.all([
    git(storeAlone, ["cat-file", "--batch-all-objects", "--batch-check=%(objectname) %(objecttype)"]),
    revList(project, ["--objects", "--no-object-names", "--missing=allow-any", "HEAD^{tree}", "--"]),
  ]);
  const types = new Map(lines(listing).map((line) => line.split(" ") as [string, string]));
  const loose = [...types.keys()];
  for (const id of committed) types.delete(id);
  const needed = await reachable(storeAlone, types, roots);

  const unneeded = loose.filter((id) => !needed.has(id)).map((id) => join(store, id.slice(0, 2), id.slice(2)));
  const packs = join(store, "pack");
  const packFiles = existsSync(packs) ? readdirSync(packs) : [];
  for (const index of packFiles.filter((name) => name.endsWith(".idx"))) {
    const entries = await git(project, ["show-index"], { input: readFileSync(join(packs, index), "latin1") });
    if (lines(entries).some((entry) => needed.has(entry.split(" ")[1] ?? ""))) continue;
    const files = packFiles.filter((name) => name.startsWith(index.slice(0, -"idx".length))).sort();
    unneeded.push(...files.map((name) => join(packs, name)));
  }
  // These say that a tree's objects were copied here, which may no longer be so.
  rmSync(join(store, "pinned"), { recursive: true, force: true });
  let freed = 0;
  for (const path of unneeded) {
    const stats = statSync(path, { throwIfNoEntry: false });
    if (!stats || stats.mtimeMs >= writtenBefore) continue;
    rmSync(path, { force: true });
    freed += stats.size;
  }
  return freed;
}

/** Git's own walk would stop at a nested repository, whose entry names another kept tree. */
async function reachable(store: GitPlace, types: Map<string, string>, roots: Iterable<string>): Promise<Set<string>> {
  const reached = new Set<string>();
  for (let next = [...roots]; next.length > 0; ) {
    const found = [...new Set(next)].filter((id) => types.has(id) && !reached.has(id));
    for (const id of found) reached.add(id);
    const trees = found.filter((id) => types.get(id) === "tree");
    next = [];
    const take = (bytes: Buffer, position: number): void => {
      // An entry is "mode name", a zero byte and a binary id.
      const entry = new RegExp(`\\0(.{${(trees[position]?.length ?? 0) / 2}})`, "gs");
      for (const [, id = ""] of bytes.toString("latin1").matchAll(entry))
        next.push(Buffer.from(id, "latin1").toString("hex"));
    };
    await readBlobs(store, trees, take, "tree");
  }
  return reached;
}
