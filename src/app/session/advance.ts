// What `crucible next`, or any forge command run inside a session, does with the session's run.
import type { ForgeOptions } from "../../../machines/forge/records.ts";
import { currentRun, type ForgeRun } from "../../evidence/current-run.ts";
import { DamagedEvidenceError } from "../../evidence/journal.ts";
import { baseOf, workingTree } from "../../session/marks.ts";
import { taskFrom } from "../../session/prompts.ts";
import { heldByAnother, ownsUnfinished, type Session } from "../../session/sessions.ts";
import { verifyRun } from "../../gate/verify.ts";
import { UserError } from "../../errors.ts";
import type { Project } from "../../project/project.ts";
import { autopilotOf } from "../../workflows/task/autopilot.ts";
import { carryOn, type Outcome, remediate, requireCurrentRun, resume } from "../../workflows/task/continuation.ts";
import { presentTree } from "../../workflows/forge/freshness.ts";
import { startTask, type TaskRequest } from "../../workflows/task/start.ts";
import type { Host } from "../../workflows/host.ts";
import { discardTrial, prepareTrial } from "../../workflows/forge/trial.ts";

import { awaitsConsent, giveConsent } from "../../workflows/forge/consent.ts";

export const APPROVE_COMMAND = "crucible approve";

export interface SessionRequest extends Omit<TaskRequest, "task"> {
  command: string;
  task?: string;
  trialName?: string;
  /** The key of the phase to stop after. */
  through?: string;
  /** The user typed it, where otherwise the agent ran it. */
  isTyped: boolean;
}

/** Undefined when there is nothing to prove. */
export async function advanceSession(
  project: Project,
  session: Session,
  request: SessionRequest | undefined,
  host: Host,
): Promise<Outcome | undefined> {
  if (!request) return next(project, session, host);
  const { command, task, through, isTyped } = request;
  const options = { ...request.options, session: session.id };
  const continues =
    ["resume", "remediate", "approve"].includes(command) || (through !== undefined && task === undefined);
  if (!continues) return start(project, session, { ...request, options }, host);

  const run = requireCurrentRun(project);
  if (!(isTyped && command === "resume")) refuseIfHeld(run, session.id);
  if (command === "remediate") return remediate(project, options, host);
  if (command === "approve" && !awaitsConsent(run)) {
    throw new UserError(`Run ${run.id} is not waiting for consent. Go on with: crucible next`);
  }
  if (through !== undefined && run.finished) {
    throw new UserError(`Run ${run.id} is already ${run.status}. Give /crucible:${command} a task to start another.`);
  }
  return resume(project, command === "approve" ? { ...options, ...giveConsent(run) } : options, host);
}

/** Two runs in one checkout would judge each other's edits. */
export function refuseIfHeld(run: ForgeRun | undefined, asker?: string): void {
  const held = heldByAnother(run, asker);
  if (!held) return;
  const ways = asker === undefined ? "`crucible resume`, or give it up with `crucible abandon`" : "/crucible:resume";
  throw new UserError(`${held} Let it finish. The user can also take it over with ${ways}.`);
}

/** A damaged journal must not keep anyone from starting again. */
export function readableRun(project: Project): ForgeRun | undefined {
  try {
    return currentRun(project);
  } catch (error) {
    if (error instanceof DamagedEvidenceError) return undefined;
    throw error;
  }
}

async function next(project: Project, session: Session, host: Host): Promise<Outcome | undefined> {
  const run = readableRun(project);
  const options: ForgeOptions = { session: session.id };
  if (run && ownsUnfinished(session.id, run)) {
    if (run.context.halt?.next === APPROVE_COMMAND) return { run };
    const hasMoved = run.context.scan !== undefined && (await presentTree(run)).tree !== run.context.tree;
    return run.context.halt || hasMoved ? resume(project, options, host) : carryOn(run, host);
  }
  if (run && (await verifyRun(run)).ok) return { run };
  if (run && run.id === session.completed) return resume(project, options, host);
  if (run && run.id === session.run && run.status === "REFUSED") {
    return autopilotOf(run)?.finished === false ? carryOn(run, host) : remediate(project, options, host);
  }
  if (run && run.id === session.run) {
    refuseIfOrphaned(run);
    throw new UserError(`Run ${run.id} was taken over outside this session. Take it back with: crucible resume`);
  }
  if ((await workingTree(project)) === (await baseOf(project, session.mark)).tree) {
    refuseIfOrphaned(run);
    return undefined;
  }
  if (!session.prompts?.length) {
    throw new UserError(
      'The files have changed, but no prompt of the user\'s says why. State the task: crucible forge "<task>"',
    );
  }
  const request = {
    command: "forge",
    task: taskFrom(session.prompts),
    options: { ...options, workIsDone: true },
    isTyped: false,
  };
  return start(project, session, request, host);
}

function refuseIfOrphaned(run: ForgeRun | undefined): void {
  const owner = run?.context.settings.options.session;
  if (owner === undefined || !ownsUnfinished(owner, run) || heldByAnother(run)) return;
  throw new UserError(
    `Run ${run?.id} is unfinished, and its session has ended. Go on with \`crucible resume\`, or give it up with \`crucible abandon\`.`,
  );
}

async function start(project: Project, session: Session, request: SessionRequest, host: Host): Promise<Outcome> {
  const { task = "", command, trialName, maxAttempts, isTyped } = request;
  const unfinished = readableRun(project);
  refuseIfHeld(unfinished, session.id);
  if (!isTyped && ownsUnfinished(session.id, unfinished)) {
    throw new UserError(
      `This session's run ${unfinished?.id} is unfinished. Go on with \`crucible next\`, or give it up with \`crucible abandon\`.`,
    );
  }
  if (isTyped && task.trim() === "") throw new UserError(`There is no task. Type it after /crucible:${command}.`);
  const marked = await baseOf(project, session.mark);
  // An agent's own --base could leave its earlier edits out of the diff.
  const mayChooseBase = request.base !== undefined && (isTyped || (await workingTree(project)) === marked.tree);
  const trial = command === "trial" ? prepareTrial(project, trialName ?? "") : undefined;
  const options = { ...request.options, trial };
  const run = await startTask(
    project,
    { task, options, maxAttempts, base: mayChooseBase ? request.base : marked },
    host,
  ).catch((error: unknown) => {
    if (trial) discardTrial(project, trial);
    throw error;
  });
  return carryOn(run, host);
}
