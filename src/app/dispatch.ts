// Each thing that can be asked of a task, once. A terminal, an agent's shell, a typed command and a hook all send these.
import { isFailureKey } from "../checks/suites/failures.ts";
import { UserError } from "../errors.ts";
import type { Project } from "../project/project.ts";
import { readCheckout } from "../session/checkout.ts";
import { closeProvedWork } from "../session/closing.ts";
import { awaitsConsent, giveConsent } from "../workflows/forge/consent.ts";
import { wantsThrough } from "../workflows/forge/drive.ts";
import { discardTrial, prepareTrial } from "../workflows/forge/trial.ts";
import { carryOn, noting, remediate, requireCurrentRun, resume } from "../workflows/task/continuation.ts";
import { proveWork } from "../workflows/task/prove-work.ts";
import { startTask, type TaskOutcome } from "../workflows/task/start.ts";
import { type Caller, optionsFor, readableRun, refuseIfHeld } from "./caller.ts";
import { inSession, type SessionOutcome } from "./in-session.ts";
import { advance, isEmpty, prove, requestFor } from "./prove.ts";
import type { DispatchRequest, ForgeRequest } from "./requests.ts";

/** Takes the task as far as it can go. Undefined when there is nothing to prove. */
export async function dispatch(
  project: Project,
  request: DispatchRequest,
  caller: Caller,
): Promise<SessionOutcome | undefined> {
  const { session, by } = caller;
  const begins = request.type === "forge" || request.type === "prove";
  // Only the user may take a run from another live session, and from within a session only by resuming it.
  if (session ? !(by === "user" && request.type === "resume") : begins) refuseIfHeld(readableRun(project), session);
  const carryOutFor = async (within: Caller): Promise<SessionOutcome | undefined> => {
    const goesOn = request.type === "next" || request.type === "approve";
    const through = "through" in request ? request.through : goesOn ? within.taken?.work.forge?.through : undefined;
    const host = { ...within.host, wants: through === undefined ? undefined : wantsThrough(through) };
    const outcome = await carryOut(project, request, { ...within, host });
    return outcome && { ...outcome, through };
  };
  if (!session) {
    const outcome = await carryOutFor(caller);
    if (outcome?.run.status === "COMPLETE") await closeProvedWork(project, outcome.run.context.tree);
    return outcome;
  }
  const earlier = hasEarlierWork(project, request)
    ? await dispatch(project, { type: "next", proof: "awaited" }, { ...caller, by: "hook" })
    : undefined;
  const outcome = await inSession(project, request, { ...caller, session }, carryOutFor);
  return outcome && noting(outcome, earlier && `The work before this was proved first, and is ${earlier.run.status}.`);
}

/** Work whose proof is yet to start, and whose task this request would not be held to. */
function hasEarlierWork({ root }: Project, { type, proof }: DispatchRequest): boolean {
  const { state, works } = readCheckout(root);
  return !proof && state === "waiting" && (works[0]?.isAside === true || (type === "forge" && !works[0]?.forge));
}

async function carryOut(project: Project, request: DispatchRequest, caller: Caller): Promise<TaskOutcome | undefined> {
  const { host, by, taken } = caller;
  switch (request.type) {
    case "forge":
      return forge(project, request, caller);
    case "prove":
      return prove(project, request, caller);
    case "next":
      if (taken) return advance(project, caller, taken);
      throw new UserError("Only a session has a next step. In a terminal, use `crucible prove`.");
    case "resume":
    case "remediate":
      // An agent must not have new work judged as a renewal of an earlier task, whose criteria say nothing of it.
      if (by === "agent" && taken && !isEmpty(taken.work) && readableRun(project)?.status === "COMPLETE")
        return advance(project, caller, taken);
      return (request.type === "resume" ? resume : remediate)(project, optionsFor(caller, request.options), host);
    case "approve": {
      const run = requireCurrentRun(project);
      if (by !== "user" && run.context.halt?.consent?.some(isFailureKey)) {
        throw new UserError("Only the user can accept failing checks. Tell them what fails, and end your turn.");
      }
      if (!awaitsConsent(run))
        throw new UserError(`Run ${run.id} is not waiting for consent. See where it stands with: crucible status`);
      const options = optionsFor(caller, giveConsent(run));
      if (!taken || !request.proof) return resume(project, options, host);
      // The run goes on with the files and the task that it has.
      return proveWork(project, { ...requestFor(taken, options), task: "", hasSpoken: false, isAutomatic: true }, host);
    }
  }
}

async function forge(project: Project, request: ForgeRequest, caller: Caller): Promise<TaskOutcome> {
  const { host, by, taken } = caller;
  const work = taken?.work;
  if (by === "agent" && work?.forge?.isOpen)
    throw new UserError(`This session's run ${work.run} is unfinished. End your turn, and Crucible goes on with it.`);
  // An agent's own --base could leave its earlier edits out of the diff.
  const mayChooseBase = by === "user" || (work !== undefined && isEmpty(work));
  const base = (mayChooseBase ? request.base : undefined) ?? work?.base;
  const trial = request.trial === undefined ? undefined : prepareTrial(project, request.trial);
  const options = optionsFor(caller, { ...request.options, trial });
  const { task, maxAttempts } = request;
  const run = await startTask(project, { task, options, maxAttempts, base }, host).catch((error: unknown) => {
    if (trial) discardTrial(project, trial);
    throw error;
  });
  return noting(await carryOn(run, host), trial && `Trial: ${project.config.evidenceDir}/robust-trials/${trial}/`);
}
