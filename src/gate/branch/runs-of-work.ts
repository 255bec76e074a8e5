// Which of the completed runs in this checkout are about the work between two trees.
import { isSameVersion, isStored, type Version } from "../../git/file-versions.ts";
import { renamedTo } from "../../git/renames.ts";
import type { Link } from "./chain.ts";
import type { Comparison, Presence } from "./comparison.ts";
import { attemptIdsOf, type Outline } from "./outlines.ts";

/** Telling that a run is about other work takes merges. The search, newest first, ends after this many such runs. */
const MOST_OF_OTHER_WORK = 30;

export interface RunOfWork extends Outline {
  /** Its files are all back as they were. A later run may have judged that, and then still rests on it. */
  isUndone: boolean;
}

/** `runs` are newest first, and the answer is oldest first. Those that came with the branch's commits always belong. */
export async function runsOfWork(
  comparison: Comparison,
  runs: Outline[],
  committed: Set<string>,
): Promise<RunOfWork[]> {
  const inBase = baseTest(comparison, runs);
  const belonging = new Set<Outline>();
  const later: Link[] = [];
  let others = 0;
  for (const run of runs) {
    const isShared = committed.has(run.runId);
    if (!isShared && others >= MOST_OF_OTHER_WORK) continue;
    if (isShared || (await comparison.wasMadeHere(run.facts.report))) await followRenames(comparison, run);
    const fresh: Link[] = [];
    for (const link of isShared ? [] : [...run.links, ...run.carried]) {
      if (comparison.changes.has(link.path) && !(await inBase(link))) fresh.push(link);
    }
    const isRestated = later.some(({ runIds }) => runIds.includes(run.runId));
    if (isShared || isRestated || (fresh.length > 0 && (await belongs(comparison, run, later, inBase)))) {
      belonging.add(run);
      later.push(...run.links, ...run.carried);
    } else if (fresh.length > 0) others++;
  }

  const restated = [...belonging].flatMap(({ runId, carried }) => carried.map((link) => ({ ...link, by: runId })));
  const found: RunOfWork[] = [];
  for (const run of runs.toReversed()) {
    if (!belonging.has(run) && !(await goesOnFrom(comparison, run, found))) continue;
    found.push({ ...run, isUndone: await isUndone(comparison, run, restated) });
  }
  return found;
}

type BaseTest = (link: Link) => Promise<boolean>;

/** Whether a change is in the base already. Asked newest first, since it is if one that built on it is. */
function baseTest(comparison: Comparison, runs: Outline[]): BaseTest {
  const keyOf = (path: string, version: Version): string => `${version?.hash} ${path}`;
  const fromBase = new Set([...comparison.changes].map(([path, { before }]) => keyOf(path, before)));
  const onBase = new Set<Link>();
  for (const link of runs.toReversed().flatMap(({ links }) => links)) {
    if (!fromBase.has(keyOf(link.path, link.before))) continue;
    onBase.add(link);
    fromBase.add(keyOf(link.path, link.after));
  }
  const builtOn = new Set<string>();
  return async (link) => {
    if (onBase.has(link)) return false;
    const { before } = await comparison.versionsOf(link.path);
    const isIn = builtOn.has(keyOf(link.path, link.after)) || (await comparison.holds(before, link));
    if (isIn) builtOn.add(keyOf(link.path, link.before));
    return isIn;
  };
}

async function belongs(comparison: Comparison, run: Outline, later: Link[], inBase: BaseTest): Promise<boolean> {
  const links = run.links.length > 0 ? run.links : run.carried;
  const files = new Map<Link, Presence>();
  for (const link of links) {
    const starts = later.filter(({ path }) => path === link.path).map(({ before }) => before);
    if (await inBase(link)) continue;
    const presence = starts.some((start) => isSameVersion(start, link.after))
      ? "here"
      : await comparison.presenceOf(link);
    // A later run found the file as this one had found it.
    const wasUndone = presence === "edited" && starts.some((start) => isSameVersion(start, link.before));
    files.set(link, wasUndone ? "gone" : presence);
  }
  const { report } = run.facts;
  const isOverwritten = ![...files.values()].includes("here");
  if (isOverwritten && (files.size < links.length || (await comparison.hasMerged(report, links)))) return false;
  return comparison.includes(report, files);
}

/** A renewal may change no file, and a run that takes an earlier change back may leave none changed. */
async function goesOnFrom(comparison: Comparison, run: Outline, earlier: Outline[]): Promise<boolean> {
  const continues = (link: Link): boolean =>
    earlier.some(({ links }) =>
      links.some(({ path, after }) => path === link.path && isSameVersion(after, link.before)),
    );
  const isOfTask = earlier.some(({ runId }) => attemptIdsOf(run).includes(runId));
  if (!isOfTask && !run.links.some(continues)) return false;
  for (const link of run.links) if ((await comparison.presenceOf(link)) !== "here") return false;
  return true;
}

async function isUndone(
  comparison: Comparison,
  { runId, links }: Outline,
  restated: (Link & { by: string })[],
): Promise<boolean> {
  for (const link of links) {
    if ((await comparison.presenceOf(link)) === "gone") continue;
    // Without the blob a clone cannot tell. It goes by the last run that restated the file.
    const last = restated.find(({ path, by }) => path === link.path && by > runId);
    if (!last || last.runIds.includes(runId) || (await isStored(comparison.index, link.after))) return false;
  }
  return links.length > 0;
}

/** Gives a run's files the names that the trunk has given them since. */
async function followRenames(comparison: Comparison, { facts, links, carried }: Outline): Promise<void> {
  const { project, sides } = comparison;
  const since = facts.base.commit;
  if (sides.base === null || since === null || since === sides.base) return;
  for (const link of [...links, ...carried]) {
    if (!link.before || comparison.changes.has(link.path) || (await comparison.versionsOf(link.path)).before) continue;
    const renamed = await renamedTo(project, link.path, since, sides.base);
    if (renamed !== undefined && !links.some(({ path }) => path === renamed)) link.path = renamed;
  }
}
