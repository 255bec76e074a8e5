// Proving work that is already done: which work, and against which task.
import type { Work } from "../../machines/checkout/records.ts";
import { lastNumber } from "../../machines/checkout/turns.ts";
import type { ForgeOptions } from "../../machines/forge/records.ts";
import { faultsTheWork } from "../../machines/next-action.ts";
import type { ForgeRun } from "../evidence/current-run.ts";
import type { Project } from "../project/project.ts";
import { taskOf } from "../session/conversation.ts";
import { isCovered, isUndoing } from "../session/frozen-files.ts";
import { carryOn, resume } from "../workflows/task/continuation.ts";
import type { TaskOutcome } from "../workflows/task/start.ts";
import { type ProveRequest as WorkRequest, proveWork } from "../workflows/task/prove-work.ts";
import { type Caller, optionsFor, readableRun, type Taken } from "./caller.ts";
import type { ProveRequest } from "./requests.ts";

/** A request may come with nothing unproven of an agent's. */
export function isEmpty({ base, tree }: Work): boolean {
  return base.tree === tree;
}

/** The checkout's forge goes on if it has one. Otherwise its work is proved, unless there is no need. */
export async function advance(project: Project, caller: Caller, taken: Taken): Promise<TaskOutcome | undefined> {
  const { session, host } = caller;
  const { work, checkout } = taken;
  const run = forgeToGoOn(project, taken);
  if (run) {
    const hasMoved = work.tree !== (run.context.halt?.tree ?? run.context.tree);
    if (!hasMoved && run.finished && faultsTheWork(run.context.refusal?.cause)) return { run };
    const isAsItWas = run.status === "IN_PROGRESS" && run.context.settings.options.session === session?.id && !hasMoved;
    return isAsItWas ? carryOn(run, host) : resume(project, optionsFor(caller, {}), host);
  }
  if (isEmpty(work) || (await isUndoing(project, work, checkout))) return undefined;
  const current = readableRun(project);
  const isProved = current?.status === "COMPLETE" && current.context.tree === work.tree;
  if (isProved && (await isCovered(project, work.base, work.tree))) return { run: current };
  return proveWork(project, { ...requestFor(taken, optionsFor(caller, {})), isAutomatic: true }, host);
}

export async function prove(project: Project, request: ProveRequest, caller: Caller): Promise<TaskOutcome | undefined> {
  const { host, by, taken } = caller;
  const options = optionsFor(caller, request.options);
  const own = taken && !isEmpty(taken.work) ? requestFor(taken, options) : undefined;
  // The user's words are the task. An agent cannot put its own words or base in their place.
  const isBound = by === "agent" && own !== undefined;
  const task = isBound && own.task !== "" ? "" : request.task;
  const base = isBound ? undefined : request.base;
  if (request.mark) return proveWork(project, { options, mark: request.mark, isAutomatic: true }, host);
  const isStated = task.trim() !== "";
  if (!isStated && base === undefined && taken && forgeToGoOn(project, taken)) return resume(project, options, host);
  return proveWork(project, { options, ...own, base, ...(isStated && { task, options, hasSpoken: undefined }) }, host);
}

export function requestFor(taken: Taken, options: ForgeOptions): WorkRequest {
  const { checkout, work } = taken;
  const { base: mark, tree, head } = work;
  const isStated = checkout.conversation.some(({ number, isStated }) => number === work.from && isStated);
  const task = taskOf(checkout, work);
  const fromConversation = task !== "" && !isStated;
  return { task, mark, tree, head, hasSpoken: hasSpoken(taken), options: { ...options, fromConversation } };
}

function hasSpoken({ checkout, work }: Taken): boolean {
  return lastNumber(checkout) > (work.judgedUpTo ?? 0);
}

/** What the user says after a forge's refusal is a new task, which takes the refused work in. */
function forgeToGoOn(project: Project, taken: Taken): ForgeRun | undefined {
  const run = taken.work.forge && readableRun(project);
  return run && run.id === taken.work.run && !(run.finished && hasSpoken(taken)) ? run : undefined;
}
