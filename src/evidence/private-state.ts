import { existsSync, lstatSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import glob from "fast-glob";
import type { Project } from "../project/project.ts";
import { removeUnneededObjects } from "./kept-objects.ts";
import { journalPath, listRunIds } from "./run-ids.ts";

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
  const records = glob.sync("**/*.json", {
    cwd: project.stateRoot,
    deep: 2,
    absolute: true,
    followSymbolicLinks: false,
  });
  const texts = [...records.map(textOf), ...journalsThatMayGoOn(project)];
  return removeUnneededObjects(project, new Set(texts.flatMap((text) => text.match(OBJECT_ID) ?? [])), writtenBefore);
}

/** Whatever run was not pruned may be needed. The journals are not folded: a damaged one may yet be restored. */
function journalsThatMayGoOn(project: Project): string[] {
  const journals = listRunIds(project).map((id) => textOf(journalPath(project, id)));
  return journals.filter(
    (journal) => !ENDS_FOR_GOOD.test(journal.slice(journal.lastIndexOf("\n", journal.length - 2) + 1)),
  );
}

function textOf(path: string): string {
  return lstatSync(path, { throwIfNoEntry: false })?.isFile() ? readFileSync(path, "latin1") : "";
}
