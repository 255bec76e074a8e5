// Each thing that can be asked of a task, once. A terminal, an agent's shell, a typed command and a hook all send these.
import type { ForgeOptions } from "../../machines/forge/records.ts";
import { isFailureKey } from "../checks/suites/failures.ts";
import { UserError } from "../errors.ts";
import type { Project } from "../project/project.ts";
import { baseOf, workingTree } from "../session/marks.ts";
import { isAtMark } from "../session/session-marks.ts";
import { ownsUnfinished } from "../session/sessions.ts";
import { awaitsConsent, giveConsent } from "../workflows/forge/consent.ts";
import { wantsThrough } from "../workflows/forge/phases.ts";
import { discardTrial, prepareTrial } from "../workflows/forge/trial.ts";
import { carryOn, type TaskOutcome, remediate, requireCurrentRun, resume } from "../workflows/task/continuation.ts";
import { startTask } from "../workflows/task/start.ts";
import { type Caller, optionsFor, readableRun, refuseIfHeld } from "./caller.ts";
import { inSession, type SessionOutcome } from "./in-session.ts";
import { advance, prove } from "./prove.ts";
import type { ForgeRequest, DispatchRequest } from "./requests.ts";

/** Takes the task as far as it can go. Undefined when there is nothing to prove. */
export async function dispatch(
  project: Project,
  request: DispatchRequest,
  caller: Caller,
): Promise<SessionOutcome | undefined> {
  const { session } = caller;
  const goesOn = request.type === "next" || request.type === "approve";
  const through = "through" in request ? request.through : goesOn ? session?.through : undefined;
  const limited = {
    ...caller,
    host: { ...caller.host, wants: through === undefined ? undefined : wantsThrough(through) },
  };
  const outcome = await (session
    ? inSession(project, { ...limited, session }, { request, through }, (joined) => carryOut(project, request, joined))
    : carryOut(project, request, limited));
  return outcome && { ...outcome, through };
}

async function carryOut(project: Project, request: DispatchRequest, caller: Caller): Promise<TaskOutcome | undefined> {
  const { host, session, by } = caller;
  const continuing = (options: ForgeOptions): ForgeOptions => {
    // Only the user may take a run from another live session, and from within a session only by resuming it.
    if (session && !(by === "user" && request.type === "resume")) refuseIfHeld(requireCurrentRun(project), session);
    return optionsFor(caller, options);
  };
  switch (request.type) {
    case "forge":
      return forge(project, request, caller);
    case "prove":
      return prove(project, request, caller);
    case "next":
      return advance(project, caller);
    case "resume":
      if (await hasNewTask(project, caller)) return advance(project, caller);
      return resume(project, continuing(request.options), host);
    case "remediate":
      if (await hasNewTask(project, caller)) return advance(project, caller);
      return remediate(project, continuing(request.options), host);
    case "approve": {
      const run = requireCurrentRun(project);
      if (by !== "user" && run.context.halt?.consent?.some(isFailureKey)) {
        throw new UserError("Only the user can accept failing checks. Tell them what fails, and end your turn.");
      }
      if (awaitsConsent(run)) return resume(project, { ...continuing({}), ...giveConsent(run) }, host);
      throw new UserError(`Run ${run.id} is not waiting for consent. See where it stands with: crucible status`);
    }
  }
}

/** An agent must not have new work judged as a renewal of an earlier task, whose criteria say nothing of it. */
async function hasNewTask(project: Project, { by, session }: Caller): Promise<boolean> {
  const run = readableRun(project);
  if (by !== "agent" || !session || run?.status !== "COMPLETE" || run.id === session.completed) return false;
  return !(await isAtMark(project, session, await workingTree(project)));
}

async function forge(project: Project, request: ForgeRequest, caller: Caller): Promise<TaskOutcome> {
  const { host, session, by } = caller;
  const current = readableRun(project);
  refuseIfHeld(current, session);
  if (session && by === "agent" && ownsUnfinished(session.id, current)) {
    throw new UserError(
      `This session's run ${current?.id} is unfinished. End your turn, and Crucible goes on with it.`,
    );
  }
  const marked = session && (await baseOf(project, session.mark));
  // An agent's own --base could leave its earlier edits out of the diff.
  const mayChooseBase = by === "user" || (await workingTree(project)) === marked?.tree;
  const base = (mayChooseBase ? request.base : undefined) ?? marked;
  const trial = request.trial === undefined ? undefined : prepareTrial(project, request.trial);
  const options = optionsFor(caller, { ...request.options, trial });
  const { task, maxAttempts } = request;
  const run = await startTask(project, { task, options, maxAttempts, base }, host).catch((error: unknown) => {
    if (trial) discardTrial(project, trial);
    throw error;
  });
  const outcome = await carryOn(run, host);
  const folder = trial && `Trial: ${project.config.evidenceDir}/robust-trials/${trial}/`;
  return { ...outcome, note: [outcome.note, folder].filter(Boolean).join("\n") || undefined };
}
