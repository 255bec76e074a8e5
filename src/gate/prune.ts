import { existsSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { currentRun, ifWhole, wholeAttempt } from "../evidence/current-run.ts";
import { indexAll } from "../evidence/indexes.ts";
import { DAY_MS, KEPT_MS, pruneState } from "../evidence/private-state.ts";
import { isAttempt, journalPath, kindOfRun, listRunIds, localFolders, timeOfRun } from "../evidence/run-ids.ts";
import { type IsUnlanded, unlandedWork } from "../git/unlanded-work.ts";
import { ageOf } from "../process/age.ts";
import { ensureStateFolder } from "../git/checkout.ts";
import type { Project } from "../project/project.ts";
import { runFacts } from "./facts.ts";

const RUN_IDS = /\d{8}T\d{6}\.\d{3}Z(?:-[a-z]+)?/g;

export interface Pruned {
  /** The runs whose local folders were removed. */
  removed: string[];
  /** Those that were left because their journal is damaged. */
  damaged: string[];
  /** What the kept trees that nothing needs took. */
  freedBytes: number;
}

/** Once a day, prunes what is over 30 days old. A tree may be kept a moment before its record is written, so new ones stay. */
export async function pruneWhenDue(project: Project): Promise<void> {
  const stamp = join(ensureStateFolder(project), "pruned");
  const isFirst = !existsSync(stamp);
  if (!isFirst && ageOf(stamp) < DAY_MS) return;
  writeFileSync(stamp, new Date().toISOString());
  if (!isFirst) await prune(project, { attemptsBefore: Date.now() - KEPT_MS, treesBefore: Date.now() - DAY_MS });
}

/**
 * Removes the local folders of the attempts that no unmerged or unpushed work needs, those of other runs after 30 days, and
 * then the private state that nothing needs.
 */
export async function prune(
  project: Project,
  { attemptsBefore = Infinity, treesBefore = Date.now() } = {},
): Promise<Pruned> {
  const ids = listRunIds(project).filter((id) => existsSync(journalPath(project, id)));
  const isAutopilot = (id: string): boolean => kindOfRun(id) === "autopilot";
  const isOld = (id: string): boolean =>
    timeOfRun(id) < (isAttempt(id) || isAutopilot(id) ? attemptsBefore : Date.now() - KEPT_MS);
  const oldest = ids.findLast(isOld);
  const pruned: Pruned = { removed: [], damaged: [], freedBytes: 0 };
  if (oldest) {
    const isUnlanded = await unlandedWork(project, timeOfRun(oldest));
    const spared = new Set([ids.find(isAttempt), ifWhole(() => currentRun(project))?.id]);
    // Newest first, since a run that stays keeps those that its first line names. An autopilot comes after all of its attempts.
    for (const id of ids.toSorted((a, b) => Number(isAutopilot(a)) - Number(isAutopilot(b)))) {
      const [start = ""] = readFileSync(journalPath(project, id), "latin1").split("\n", 1);
      // Runs of format 1 are committed as folders.
      const mayGo = isOld(id) && !spared.has(id) && !start.startsWith('{"v":1,');
      const isNeeded = mayGo && isAttempt(id) ? isAttemptNeeded(project, id, isUnlanded) : !mayGo;
      if (isNeeded === undefined) pruned.damaged.push(id);
      if (isNeeded === false) pruned.removed.push(id);
      else for (const named of start.match(RUN_IDS) ?? []) spared.add(named);
    }
  }
  // The journal goes first, and with it the run. Were it last, a crash would leave a damaged one.
  for (const folder of pruned.removed.flatMap((id) => localFolders(project, id)))
    rmSync(folder, { recursive: true, force: true });
  if (pruned.removed.length > 0) await indexAll(project.evidenceRoot);
  return { ...pruned, freedBytes: await pruneState(project, treesBefore) };
}

/** Undefined where it is damaged. */
function isAttemptNeeded(project: Project, id: string, isUnlanded: IsUnlanded): boolean | undefined {
  const run = wholeAttempt(project, id);
  if (!run) return undefined;
  if (run.status !== "COMPLETE" && run.status !== "REFUSED") return run.status !== "ABANDONED";
  const { changes, carried = [], judged } = runFacts(run);
  const paths = judged.flatMap(({ size }) => size?.paths ?? []).map((path) => ({ path }));
  return [...(changes ?? paths), ...carried].some(isUnlanded);
}
