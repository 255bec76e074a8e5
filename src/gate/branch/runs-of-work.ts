// Which of the completed runs in this checkout are about the work between two trees.
import { isSameVersion, storedAmong, type Version } from "../../git/file-versions.ts";
import { unlessGitFails } from "../../git/git.ts";
import { renamesBetween, treeChanges } from "../../git/tree-changes.ts";
import type { Link } from "./chain.ts";
import type { Comparison, Presence } from "./comparison.ts";
import { attemptIdsOf, type Outline } from "./outlines.ts";

/** Telling that a run from elsewhere is about other work takes merges. After so many, only equal blob ids are looked for. */
const MOST_OF_OTHER_WORK = 20;

export interface RunOfWork extends Outline {
  /** Its files are all back as they were. A later run may have judged that, and then still rests on it. */
  isUndone: boolean;
  /** Its new files are gone, though later work was judged with them or its proof is committed. They may have been forgotten. */
  isMissed: boolean;
}

type BaseTest = (link: Link) => Promise<boolean>;

/** `runs` are newest first, and the answer is oldest first. Those that came with the branch's commits always belong. */
export async function runsOfWork(
  comparison: Comparison,
  runs: Outline[],
  isShared: (runId: string) => boolean,
): Promise<RunOfWork[]> {
  const inBase = baseTest(comparison, runs);
  const belonging = new Set<string>();
  const laterStarts = new Set<string>();
  let others = 0;
  for (const run of runs) {
    const isOwn = isShared(run.runId) || (await comparison.wasMadeHere(run.facts.report));
    if (isOwn) await followRenames(comparison, run);
    const links = [...run.links, ...run.carried];
    if (!isShared(run.runId) && !belonging.has(run.runId)) {
      const touching = links.filter(({ path }) => comparison.changes.has(path));
      const isExact = touching.some(({ path, after }) => isSameVersion(after, comparison.changes.get(path)?.after));
      if (touching.length === 0 || !(isOwn || isExact || others++ < MOST_OF_OTHER_WORK)) continue;
      let isMerged = true;
      for (const link of touching) if (!(await inBase(link))) isMerged = false;
      if (isMerged || !(await belongs(comparison, run, laterStarts, inBase))) continue;
    }
    for (const runId of [run.runId, ...run.carried.flatMap(({ runIds }) => runIds)]) belonging.add(runId);
    for (const { path, before } of links) laterStarts.add(keyOf(path, before));
  }

  const found: RunOfWork[] = [];
  const earlierEnds = new Set<string>();
  const members = runs.filter(({ runId }) => belonging.has(runId));
  const lost = await lostSince(comparison, members[0]);
  for (const run of runs.toReversed()) {
    const { runId, links, facts } = run;
    const wasJudgedWith =
      links.some(({ path, before, after }) => !before && lost.has(keyOf(path, after))) &&
      (await comparison.wasMadeHere(facts.report)) &&
      !(await comparison.hasMerged(facts.report, links));
    // A renewal may change no file, and a run that takes an earlier change back may leave none changed.
    const goesOn =
      attemptIdsOf(run).some((id) => belonging.has(id)) ||
      links.some(({ path, before }) => earlierEnds.has(keyOf(path, before)));
    if (!belonging.has(runId) && !wasJudgedWith && !(goesOn && (await isAllHere(comparison, links)))) continue;
    const undone = await isUndone(comparison, run, members);
    found.push({ ...run, isUndone: undone, isMissed: undone && (wasJudgedWith || isShared(runId)) });
    for (const { path, after } of run.links) earlierEnds.add(keyOf(path, after));
  }
  return found;
}

/** The files that a run was judged with and that the work no longer has. A clone cannot tell. */
async function lostSince({ index, sides }: Comparison, run: Outline | undefined): Promise<Set<string>> {
  const changes = run && !sides.asClone ? await unlessGitFails(treeChanges(index, run.facts.tree, sides.tree)) : [];
  return new Set(changes?.flatMap(({ before, after }) => (before && !after ? keyOf(before.path, before) : [])));
}

function keyOf(path: string, version: Version): string {
  return `${version?.mode} ${version?.hash} ${path}`;
}

/** Whether a change is in the base already. Asked newest first, since it is if one that built on it is. */
function baseTest(comparison: Comparison, runs: Outline[]): BaseTest {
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

/** `laterStarts` are the versions that the later runs of this work began from. */
async function belongs(
  comparison: Comparison,
  run: Outline,
  laterStarts: Set<string>,
  inBase: BaseTest,
): Promise<boolean> {
  const links = run.links.length > 0 ? run.links : run.carried;
  const files = new Map<Link, Presence>();
  for (const link of links) {
    if (await inBase(link)) continue;
    const presence = laterStarts.has(keyOf(link.path, link.after)) ? "here" : await comparison.presenceOf(link);
    files.set(link, presence === "edited" && laterStarts.has(keyOf(link.path, link.before)) ? "gone" : presence);
  }
  const { report } = run.facts;
  const isOverwritten = ![...files.values()].includes("here");
  if (isOverwritten && (files.size < links.length || (await comparison.hasMerged(report, links)))) return false;
  return comparison.includes(report, files);
}

async function isAllHere(comparison: Comparison, links: Link[]): Promise<boolean> {
  for (const link of links) if ((await comparison.presenceOf(link)) !== "here") return false;
  return true;
}

async function isUndone(comparison: Comparison, { runId, links }: Outline, runs: Outline[]): Promise<boolean> {
  for (const link of links) {
    if ((await comparison.presenceOf(link)) === "gone") continue;
    // Without the blob a clone cannot tell. It goes by the last run that restated the file.
    const last = runs.flatMap((run) => (run.runId > runId ? run.carried : [])).find(({ path }) => path === link.path);
    if (!last || last.runIds.includes(runId) || (await storedAmong(comparison.index, [link.after]))(link.after))
      return false;
  }
  return links.length > 0;
}

/** Gives a run's files the names that the trunk has given them since. */
async function followRenames(comparison: Comparison, { facts, links, carried }: Outline): Promise<void> {
  const { project, sides } = comparison;
  const since = facts.forkPoint ?? facts.base.commit;
  if (sides.base === null || since === null || since === sides.base) return;
  let renames: Map<string, string> | undefined;
  for (const link of [...links, ...carried]) {
    if (!link.before || comparison.changes.has(link.path) || (await comparison.versionsOf(link.path)).before) continue;
    const renamed = (renames ??= await renamesBetween(project, since, sides.base)).get(link.path);
    if (renamed !== undefined && !links.some(({ path }) => path === renamed)) link.path = renamed;
  }
}
