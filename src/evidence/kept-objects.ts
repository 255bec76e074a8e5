import { existsSync, readdirSync, readFileSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { type GitPlace, git, lines, unlessGitFails } from "../git/git.ts";
import { storeOf } from "../git/private-index.ts";
import type { Project } from "../project/project.ts";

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
    unlessGitFails(
      git(project, ["rev-list", "--objects", "--no-object-names", "--missing=allow-any", "HEAD^{tree}", "--"]),
    ),
  ]);
  const types = new Map(lines(listing).map((line) => line.split(" ") as [string, string]));
  const loose = [...types.keys()];
  for (const id of lines(committed ?? "")) types.delete(id);
  const needed = await reachable(storeAlone, types, roots);

  const unneeded = loose.filter((id) => !needed.has(id)).map((id) => join(store, id.slice(0, 2), id.slice(2)));
  const packs = join(store, "pack");
  const packFiles = existsSync(packs) ? readdirSync(packs) : [];
  for (const index of packFiles.filter((name) => name.endsWith(".idx"))) {
    const entries = await git(project, ["show-index"], { input: readFileSync(join(packs, index), "latin1") });
    if (lines(entries).some((entry) => needed.has(entry.split(" ")[1] ?? ""))) continue;
    unneeded.push(
      ...packFiles
        .filter((name) => name.startsWith(index.slice(0, -"idx".length)))
        .sort()
        .map((name) => join(packs, name)),
    );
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
    const input = trees.map((id) => `${id}\n`).join("");
    next = trees.length > 0 ? entriesOfTrees(await git(store, ["cat-file", "--batch"], { input })) : [];
  }
  return reached;
}

/** Each tree is a line "id type size", its entries and a newline. An entry is "mode name", a zero byte and a binary id. */
function entriesOfTrees(batch: string): string[] {
  const ids: string[] = [];
  for (let at = 0; at < batch.length; at += 1) {
    const start = batch.indexOf("\n", at) + 1;
    const [id = "", , size = "0"] = batch.slice(at, start - 1).split(" ");
    for (at = start; at < start + Number(size); ) {
      const nameEnd = batch.indexOf("\0", at) + 1;
      at = nameEnd + id.length / 2;
      ids.push(Buffer.from(batch.slice(nameEnd, at), "latin1").toString("hex"));
    }
  }
  return ids;
}
