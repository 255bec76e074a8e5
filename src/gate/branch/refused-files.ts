// Work that was refused stays refused, whatever completes on top of it.
import { existsSync } from "node:fs";
import type { RefusedFile } from "../../../machines/forge/records.ts";
import { openAttempt } from "../../evidence/attempts.ts";
import { isClosed } from "../../evidence/closed-tasks.ts";
import { type ForgeState, runsOfBranch, ifWhole } from "../../evidence/current-run.ts";
import { eachRunId, isAttempt, listProofIds, proofPath } from "../../evidence/run-ids.ts";
import { isSameVersion, type FileVersion, versionsIn } from "../../git/file-versions.ts";
import { git, toRaw, unlessGitFails } from "../../git/git.ts";
import { broughtByMerges } from "../../git/merges.ts";
import { type PrivateIndex, withPrivateIndex } from "../../git/private-index.ts";
import { fingerprintOn } from "../../git/fingerprint.ts";
import { type TreeChange, treeChanges } from "../../git/tree-changes.ts";
import { readPosition } from "../../git/trunk.ts";
import { CONFIG_PATH } from "../../project/config.ts";
import type { Project } from "../../project/project.ts";
import { searchChains } from "./chain.ts";
import { linksTo, proofIdsSince, readProofs, taskIdOf } from "./proofs.ts";

/** How many of the checkout's latest runs are searched for refused work that has come back, as from a stash. */
const RUNS_SEARCHED = 12;

/** The files that hold refused work, by the branch's latest verdict, and that are neither reverted, covered nor abandoned. */
export async function refusedFiles(project: Project): Promise<RefusedFile[]> {
  return outstanding(
    project,
    ifWhole(() => latestVerdict(project)),
    [],
  );
}

/** What a new task must record, so that its proof tells a clone of them. */
export async function refusedFilesForNewTask(project: Project): Promise<RefusedFile[]> {
  const latest = ifWhole(() => latestVerdict(project));
  const earlier = latestAttempts(project)
    .filter((id) => id !== latest?.id && !existsSync(proofPath(project, id)))
    .flatMap((id) => ifWhole(() => openAttempt(project, id)) ?? []);
  const closed = earlier.filter(({ id }) => isClosed(project, id)).map(taskIdOf);
  const refused = earlier.filter((run) => run.status === "REFUSED" && !closed.includes(taskIdOf(run)));
  return outstanding(project, latest, refused);
}

/** The refused files that were there when a completed run's task began, and still are. */
export function refusedUnder(run: ForgeState): Promise<RefusedFile[]> {
  return outstanding(run.project, run, []);
}

/**
 * Drops each file whose refused work was reverted, and which only other people's commits have changed since. Only the
 * checkout that has the refused run can tell, so its next proof is how clones learn of it.
 */
export async function lessReplacedByOthers(project: Project, files: RefusedFile[]): Promise<RefusedFile[]> {
  const replaced = new Set<RefusedFile>();
  for (const runId of new Set(files.map((file) => file.runId))) {
    const base = ifWhole(() => openAttempt(project, runId))?.context.base;
    if (!base) continue;
    const brought = await withPrivateIndex(project, {}, async (index) => {
      const now = await fingerprintOn(project, index);
      return unlessGitFails(broughtByMerges(project, base, now, index));
    });
    for (const file of files) if (file.runId === runId && brought?.includes(file.path)) replaced.add(file);
  }
  return files.filter((file) => !replaced.has(file));
}

function latestAttempts(project: Project): string[] {
  const ids: string[] = [];
  for (const id of eachRunId(project)) if (isAttempt(id) && ids.push(id) === RUNS_SEARCHED) break;
  return ids;
}

function latestVerdict(project: Project): ForgeState | undefined {
  for (const run of runsOfBranch(project)) if (run.status === "COMPLETE" || run.status === "REFUSED") return run;
  return undefined;
}

async function outstanding(
  project: Project,
  latest: ForgeState | undefined,
  earlier: ForgeState[],
): Promise<RefusedFile[]> {
  const open = latest?.context.inherited.refusedFiles?.filter(({ runId }) => !isClosed(project, runId)) ?? [];
  const recorded = await lessReplacedByOthers(project, open);
  if (recorded.length === 0 && latest?.status !== "REFUSED" && earlier.length === 0) return [];
  return withPrivateIndex(project, {}, async (index) => {
    const tree = await fingerprintOn(project, index);
    const present = await versionsIn(index, tree);
    const suspects = [...recorded];
    if (latest?.status === "REFUSED") {
      suspects.push(...(await leftBy(index, latest, tree)).map((change) => recordOf(latest, change)));
    }
    for (const run of earlier) {
      const changes = (await unlessGitFails(treeChanges(index, run.context.base.tree, run.context.tree))) ?? [];
      const cameBack = changes.filter(({ after }) => after && isSameVersion(after, present(after.path)));
      const own = cameBack.length > 0 ? await leftBy(index, run, tree) : [];
      const known = new Set(suspects.map(({ path }) => path));
      const found = own.filter(({ path }) => !known.has(path) && cameBack.some((change) => change.path === path));
      suspects.push(...found.map((change) => recordOf(run, change)));
    }
    const isAnyGone = suspects.some(({ path, after }) => after && !present(toRaw(path)));
    if (latest && isAnyGone) suspects.push(...(await movedCopies(index, suspects, latest.context.base.tree, tree)));
    return stillRefused(project, index, suspects, present);
  });
}

/** Renaming a refused file does not revert it. These are the files added since `from` that have a refused one's content. */
async function movedCopies(
  index: PrivateIndex,
  suspects: RefusedFile[],
  from: string,
  to: string,
): Promise<RefusedFile[]> {
  const byContent = new Map(suspects.map((file) => [file.after, file]));
  const known = new Set(suspects.map(({ path }) => path));
  return ((await unlessGitFails(treeChanges(index, from, to))) ?? []).flatMap(({ path, before, after }) => {
    const original = after && !before && !known.has(path) ? byContent.get(after.hash) : undefined;
    return original ? [{ ...original, path, before: undefined }] : [];
  });
}

async function leftBy(index: PrivateIndex, { project, context }: ForgeState, now: string): Promise<TreeChange[]> {
  // A refusal over the settings comes before the executor's work is looked at, so all that is there now is that work.
  const tree = context.refusal?.cause === "controls" && !context.scan ? now : context.tree;
  const changes = (await unlessGitFails(treeChanges(index, context.base.tree, tree))) ?? [];
  const brought = new Set(changes.length > 0 ? await broughtByMerges(project, context.base, tree, index) : []);
  const { planFile } = context.settings.options;
  return changes.filter(({ path }) => path !== CONFIG_PATH && path !== planFile && !brought.has(path));
}

function recordOf(run: ForgeState, { path, before, after }: TreeChange): RefusedFile {
  const earlier = before && { mode: before.mode, hash: before.hash };
  return { runId: run.id, since: taskIdOf(run), path, before: earlier, after: after?.hash };
}

/** A file is cleared when proofs alone lead to it: from before the refused work, or from where the branch left the trunk. */
async function stillRefused(
  project: Project,
  index: PrivateIndex,
  suspects: RefusedFile[],
  present: (rawPath: string) => FileVersion | undefined,
): Promise<RefusedFile[]> {
  const changed = suspects.filter(({ path, before }) => !isSameVersion(before, present(toRaw(path))));
  if (changed.length === 0) return [];
  const { forkPoint } = readPosition(project);
  const ofBranch = new Set(forkPoint ? proofIdsSince(project, forkPoint) : []);
  const wanted = listProofIds(project).filter((id) => ofBranch.has(id) || changed.some(({ since }) => id >= since));
  const { proofs } = await readProofs(project, wanted.sort(), [project.config]);
  const atForkPoint = forkPoint && (await versionsIn(index, forkPoint));

  const refused: RefusedFile[] = [];
  for (const file of changed) {
    const path = toRaw(file.path);
    const links = linksTo(path, proofs);
    const leads = async (start: FileVersion | undefined, isLink: (runId: string) => boolean): Promise<boolean> => {
      const chosen = links.filter(({ runId }) => isLink(runId));
      return (await searchChains(index, start, chosen, present(path))).toGoal !== undefined;
    };
    if (await leads(file.before, (id) => id >= file.since)) continue;
    const isCovered = atForkPoint && (await leads(atForkPoint(path), (id) => ofBranch.has(id)));
    if (!isCovered || (await hasReached(project, file, forkPoint, atForkPoint(path)))) refused.push(file);
  }
  return refused;
}

/** Refused work that was committed to the trunk is in every later branch, and is still refused there. */
async function hasReached(
  project: Project,
  file: RefusedFile,
  commit: string,
  there: FileVersion | undefined,
): Promise<boolean> {
  if (there?.hash === file.after) return true;
  if (file.after === undefined) return false;
  const log = ["log", "-1", "--format=%H", `--find-object=${file.after}`, commit, "--", `:(literal)${file.path}`];
  return Boolean(await unlessGitFails(git(project, log)));
}
