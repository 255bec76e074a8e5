import { existsSync, lstatSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import glob from "fast-glob";
import { ageOf } from "../process/age.ts";
import { ensureStateFolder, type Project } from "../project/project.ts";
import { removeUnneededObjects } from "./kept-objects.ts";
import { isAttempt, JOURNAL, kindOfRun, listRunIds, proofPath, runFolder } from "./run-ids.ts";

const DAY_MS = 24 * 60 * 60 * 1000;
const KEPT_MS = 30 * DAY_MS;
/** Folders of private state whose entries are only there to be looked at for a while. */
const EXPIRING = ["moved-aside", "patches", "output"];
const OBJECT_ID = /\b(?:[\da-f]{40}|[\da-f]{64})\b/g;
const ENDS_WITH_VERDICT = /"event":\{"type":"run\.(?:completed|refused)"[^\n]*\n$/;
const ENDS_FOR_GOOD = /"event":\{"type":"(?:run\.abandoned|run\.concluded|audit\.decided)"[^\n]*\n$/;

/** Prunes private state once a day. A tree may be kept a moment before its record is written, so new ones stay. */
export async function pruneStateWhenDue(project: Project): Promise<void> {
  const stamp = join(ensureStateFolder(project), "pruned");
  const isFirst = !existsSync(stamp);
  if (!isFirst && ageOf(stamp) < DAY_MS) return;
  writeFileSync(stamp, new Date().toISOString());
  if (!isFirst) await pruneState(project, Date.now() - DAY_MS);
}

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

/**
 * The newest attempt, every unfinished run, and recent verdicts, which may be current on another branch. The journals are
 * not folded: there may be thousands, and a damaged one may yet be restored.
 */
function journalsThatMayGoOn(project: Project): string[] {
  const ids = listRunIds(project).filter((id) => kindOfRun(id) !== "autopilot");
  const newest = ids.find(isAttempt);
  return ids.flatMap((id) => {
    const path = join(runFolder(project, id), JOURNAL);
    const journal = textOf(path);
    if (id === newest) return [journal, textOf(proofPath(project, id))];
    const lastLine = journal.slice(journal.lastIndexOf("\n", journal.length - 2) + 1);
    const isOver = ENDS_FOR_GOOD.test(lastLine) || (ENDS_WITH_VERDICT.test(lastLine) && ageOf(path) > KEPT_MS);
    return isOver ? [] : [journal];
  });
}

function textOf(path: string): string {
  return lstatSync(path, { throwIfNoEntry: false })?.isFile() ? readFileSync(path, "latin1") : "";
}
