import { existsSync } from "node:fs";
import { join } from "node:path";
import type { ForgeContext } from "../../machines/forge/context.ts";
import type { ForgeEvent } from "../../machines/forge/events.ts";
import { UserError } from "../errors.ts";
import { gitNow } from "../git/git.ts";
import { filePatches } from "../git/patch-rows.ts";
import { wasRenamed } from "../git/reflog.ts";
import { isAncestor, type Position, readPosition } from "../git/trunk.ts";
import { resultsOfChange } from "../git/tree-changes.ts";
import { withStore } from "../git/private-index.ts";
import type { Project } from "../project/project.ts";
import { readPlace } from "./artifacts.ts";
import { openAttempt } from "./attempts.ts";
import { isClosed } from "./closed-tasks.ts";
import { runIdsIn } from "./committed-runs.ts";
import { DamagedEvidenceError, unlessDamaged } from "./journal.ts";
import { type JournalStart, startOf } from "./journal-start.ts";
import { PLACES } from "./layout.ts";
import type { Run, RunState } from "./run.ts";
import { eachRunId, isAttempt, listRunIds, proofPath } from "./run-ids.ts";

const FILES_SAMPLED = 5;

export type ForgeRun = Run<ForgeContext, ForgeEvent>;
export type ForgeState = RunState<ForgeContext, ForgeEvent>;

/** Every attempt in this checkout, newest first, each opened only when it is reached. One that does not fold throws. */
export function* forgeRuns(project: Project): Generator<ForgeRun> {
  for (const id of eachRunId(project)) if (isAttempt(id)) yield openAttempt(project, id);
}

/** The newest run of this branch that is not abandoned. A damaged one throws: an older verdict never stands in for it. */
export function currentRun(project: Project): ForgeRun | undefined {
  const [current] = runsOfBranch(project);
  return current;
}

/** The run that the user named, or else the current one. */
export function chosenRun(project: Project, runId: string | undefined): ForgeRun | undefined {
  if (runId === undefined) return currentRun(project);
  if (isAttempt(runId) && listRunIds(project).includes(runId)) return openAttempt(project, runId);
  throw new UserError(`There is no forge run ${JSON.stringify(runId)}. \`crucible status --all\` lists the runs.`);
}

/** For what must go on although a run is damaged, such as starting again. */
export function ifWhole<T>(read: () => T): T | undefined {
  const result = unlessDamaged(read);
  return result instanceof DamagedEvidenceError ? undefined : result;
}

/** The runs that could be current, best first: the branch's own, newest first, and then those that came with the trunk. */
export function* runsOfBranch(project: Project): Generator<ForgeRun> {
  if (!existsSync(project.evidenceRoot)) return;
  const position = readPosition(project);
  const inTrunk = position.forkPoint ? runIdsIn(project, position.forkPoint) : new Set<string>();
  const passedOver = new Set<string>();
  const passOver = (history: JournalStart["inherited"]["history"]): void => {
    for (const { runId } of history) if (!existsSync(proofPath(project, runId))) passedOver.add(runId);
  };
  function* unlessPassedOver(id: string): Generator<ForgeRun> {
    if (passedOver.has(id)) return;
    const run = openAttempt(project, id);
    if (run.status === "ABANDONED") return;
    if (isClosed(project, id) || hasLeft(run, position)) passOver(run.context.inherited.history);
    else yield run;
  }

  const ofTrunk: string[] = [];
  for (const id of eachRunId(project)) {
    if (!isAttempt(id)) continue;
    // A run with no proof file is in no commit, and so stays in the checkout when the branch changes.
    const start = inTrunk.has(id) || existsSync(proofPath(project, id)) ? undefined : startOf(project, id);
    const home = start ? homeOf(project, start, position, ofTrunk) : inTrunk.has(id) ? "trunk" : "branch";
    if (home === "branch") yield* unlessPassedOver(id);
    else if (home === "trunk") ofTrunk.push(id);
    else passOver(start?.inherited.history ?? []);
  }
  for (const id of ofTrunk) yield* unlessPassedOver(id);
}

function homeOf(
  project: Project,
  { head: made }: JournalStart,
  { head, branches, trunk, forkPoint }: Position,
  newerOfTrunk: string[],
): "branch" | "trunk" | "elsewhere" {
  if (made.branch === head.branch && made.branch !== null) {
    const hasLandedSince = newerOfTrunk.some((id) => startOf(project, id)?.head.branch === made.branch);
    return hasLandedSince ? "trunk" : "branch";
  }
  const tip = branches.get(made.branch ?? "") ?? made.commit;
  if (tip && !(head.commit && isAncestor(project, tip, head.commit))) return "elsewhere";
  if (!forkPoint || !tip) return "branch";
  return made.branch === trunk?.name || isAncestor(project, tip, forkPoint) ? "trunk" : "branch";
}

/**
 * A run's local folders stay when its work goes: with its proof into a stash or a commit that is not checked out, or with
 * a branch that was deleted. If the work is still here, the run still counts, and a missing proof is damage.
 */
function hasLeft(run: ForgeRun, { head, branches }: Position): boolean {
  const { project, status, format, context, proof } = run;
  if (format === 1 || proof) return false;
  const branch = context.head?.branch;
  const isBranchDeleted = !!branch && branch !== head.branch && !branches.has(branch) && !wasRenamed(project, branch);
  return (status === "COMPLETE" || isBranchDeleted) && !isWorkHere(run);
}

/** By a few of the files that it changed. Where the kept trees are gone, the patch still has the start of their hashes. */
function isWorkHere(run: ForgeRun): boolean {
  const { project, context } = run;
  const results =
    resultsOfChange(withStore(project), context.base.tree, context.tree) ??
    filePatches(ifWhole(() => readPlace(run, PLACES.diff)) ?? "").map(({ path, blobs }) => ({
      path,
      hash: blobs.after,
    }));
  return results
    .slice(0, FILES_SAMPLED)
    .some(({ path, hash }) =>
      hash ? gitNow(project, ["hash-object", "--", path])?.startsWith(hash) : !existsSync(join(project.root, path)),
    );
}
