import { existsSync } from "node:fs";
import { join } from "node:path";
import type { ForgeContext } from "../../machines/forge/context.ts";
import type { ForgeEvent } from "../../machines/forge/events.ts";
import { UserError } from "../errors.ts";
import { gitNow, toRaw } from "../git/git.ts";
import { formerBranchNames } from "../git/reflog.ts";
import { type Head, isAncestor, type Position, readPosition } from "../git/trunk.ts";
import { type TreeChange, treeChangesNow } from "../git/tree-changes.ts";
import { statOf } from "../git/working-files.ts";
import { withStore } from "../git/private-index.ts";
import type { Project } from "../project/project.ts";
import { runIdsIn } from "./proof/committed.ts";
import { DamagedEvidenceError, unlessDamaged } from "./journal.ts";
import { startOf } from "./journal-start.ts";
import { Run, type RunState } from "./run.ts";
import { eachRunId, isAttempt, kindOfRun, listRunIds, proofHolding } from "./run-ids.ts";
import { forge } from "../../machines/forge/machine.ts";
import { prove } from "../../machines/prove/machine.ts";
import { ensureStateFolder } from "../git/checkout.ts";
import { PROOF_FOLDER } from "./folders.ts";
import { writeWithFolders } from "../process/writing.ts";

const FILES_SAMPLED = 50;
/** Work can follow the user from another branch, by a stash, a squash or a cherry-pick. So many such runs are looked at. */
const MOST_FROM_ELSEWHERE = 5;

type Home = "branch" | "trunk" | "elsewhere";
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
  function* unlessPassedOver(id: string, mustBeAsLeft = false): Generator<ForgeRun> {
    const run = mustBeAsLeft ? wholeAttempt(project, id) : openAttempt(project, id);
    if (!run || run.status === "ABANDONED" || (passedOver.has(id) && run.status !== "COMPLETE")) return;
    const isHere = mustBeAsLeft ? filesAre(run, "after") : !filesAre(run, "before");
    if (isHere && !isClosed(project, id)) yield run;
    else for (const { runId } of run.context.inherited.history) passedOver.add(runId);
  }

  const ofTrunk: string[] = [];
  let elsewhere = 0;
  for (const id of eachRunId(project)) {
    if (!isAttempt(id)) continue;
    // A run with no proof file is in no commit, and so stays in the checkout when the branch changes.
    const start = inTrunk.has(id) || proofHolding(project, id) ? undefined : startOf(project, id);
    const home = start ? homeOf(project, start.head, position, ofTrunk) : inTrunk.has(id) ? "trunk" : "branch";
    if (home === "branch") yield* unlessPassedOver(id);
    else if (home === "trunk") ofTrunk.push(id);
    else if (elsewhere++ < MOST_FROM_ELSEWHERE) yield* unlessPassedOver(id, true);
  }
  for (const id of ofTrunk) yield* unlessPassedOver(id);
}

function homeOf(project: Project, made: Head, position: Position, newerOfTrunk: string[]): Home {
  const { head, branches, trunk, forkPoint } = position;
  // The evidence of a pull request's check is all that pull request's.
  if (project.target) return "branch";
  if (made.branch === head.branch && made.branch !== null) {
    const hasLandedSince = newerOfTrunk.some((id) => startOf(project, id)?.head.branch === made.branch);
    return hasLandedSince ? "trunk" : "branch";
  }
  if (made.branch !== null && !branches.has(made.branch) && !formerBranchNames(project).has(made.branch))
    return "elsewhere";
  const tip = branches.get(made.branch ?? "") ?? made.commit;
  if (tip && !(head.commit && isAncestor(project, tip, head.commit))) return "elsewhere";
  if (!forkPoint || !tip) return "branch";
  return made.branch === trunk?.name || isAncestor(project, tip, forkPoint) ? "trunk" : "branch";
}

/** Whether the run has a verdict, and each file that it changed is now as it found it, or as it left it. */
function filesAre(run: ForgeRun, side: "before" | "after"): boolean {
  const { project, context, status } = run;
  if (status !== "COMPLETE" && status !== "REFUSED") return false;
  const last = run.lines.at(-1)?.event;
  const recorded = last && "facts" in last ? last.facts?.changes : undefined;
  const changes = recorded ?? treeChangesNow(withStore(project), context.base.tree, context.tree) ?? [];
  const isAsThen = ({ path, [side]: then, before, after }: TreeChange): boolean => {
    const stats = statOf(project.root, toRaw(path));
    if (!then || !stats?.isFile()) return !then && !stats;
    const isModeAsThen = before?.mode === after?.mode || (stats.mode & 0o100 ? "100755" : "100644") === then.mode;
    return isModeAsThen && gitNow(project, ["hash-object", "--", path])?.trim() === then.hash;
  };
  return changes.length > 0 && changes.slice(0, FILES_SAMPLED).every(isAsThen);
}

/** A forge or a prove, whether it is stored in an earlier format, in local folders or in a proof file. */
export function openAttempt(project: Project, runId: string): ForgeRun {
  if (!isAttempt(runId)) throw new Error(`Run ${runId} is no attempt at a task`);
  return Run.open(kindOfRun(runId) === "prove" ? prove : forge, project, runId);
}

/** Undefined where it is damaged. */
export function wholeAttempt(project: Project, runId: string): ForgeRun | undefined {
  return ifWhole(() => openAttempt(project, runId));
}

/** A refused run's journal takes no more lines, so abandoning its task is recorded in a note of its own. */
export function closeTask(project: Project, refusedRunId: string): void {
  const note = join(ensureStateFolder(project), "abandoned", refusedRunId);
  writeWithFolders(note, `The user abandoned the task that run ${refusedRunId} refused.\n`);
}

/** In format 2 the note could lie beside the proofs. */
export function isClosed({ evidenceRoot, stateRoot }: Project, runId: string): boolean {
  return [join(stateRoot, "abandoned", runId), join(evidenceRoot, PROOF_FOLDER, `${runId}.abandoned`)].some(existsSync);
}
