// Proving work that is already done: which work, against which task, and whether it goes on from an earlier attempt.
import type { Base } from "../../machines/forge/records.ts";
import { faultsTheWork } from "../../machines/next-action.ts";
import { UserError } from "../errors.ts";
import type { ForgeRun } from "../evidence/current-run.ts";
import { redactInstructions } from "../evidence/redaction.ts";
import { refusedFiles } from "../gate/branch/refused-files.ts";
import { uncoveredBase } from "../gate/branch/uncovered-base.ts";
import { verifyRun } from "../gate/verify.ts";
import type { Project } from "../project/project.ts";
import { changeBetween } from "../session/changes.ts";
import { aboutChange, takesUp, taskFrom } from "../session/conversation.ts";
import { baseOf, workingTree } from "../session/marks.ts";
import { verifyWork } from "../session/verify-work.ts";
import { isProof, type Session, updateSession } from "../session/sessions.ts";
import { carryOn, type TaskOutcome, resume } from "../workflows/task/continuation.ts";
import { startTask } from "../workflows/task/start.ts";
import { type Caller, optionsFor, readableRun, refuseIfHeld } from "./caller.ts";
import type { ProveRequest } from "./requests.ts";

const UNSTATED: ProveRequest = { type: "prove", task: "", options: {} };

/** The session's own run goes on if it has one. Otherwise its work since the mark is proved. */
export async function advance(project: Project, caller: Caller): Promise<TaskOutcome | undefined> {
  const { session, host } = caller;
  if (!session)
    throw new UserError("Only a session has a next step. In a terminal, use `crucible prove` or `crucible resume`.");
  const run = readableRun(project);
  const tree = await workingTree(project, true);
  if (run && goesOn(run, session, tree)) {
    refuseIfHeld(run, session);
    const hasMoved = tree !== (run.context.halt?.tree ?? run.context.tree);
    // On the same files, a refused run would be refused again and a halted one would halt again, so neither is retried.
    const stands = run.finished
      ? faultsTheWork(run.context.refusal?.cause)
      : run.status === "HALTED" && session.notCompleteOn === tree && !session.hasSpoken;
    if (stands && !hasMoved) return { run };
    const isAsItWas = run.status === "IN_PROGRESS" && run.context.settings.options.session === session.id && !hasMoved;
    return isAsItWas ? carryOn(run, host) : resume(project, optionsFor(caller, {}), host);
  }
  if (run && (await verifyWork(project, session, tree)).ok) return { run };
  const work = await sessionsWork(project, session, tree);
  return work && startProof(project, { ...UNSTATED, ...work }, tree, caller);
}

export async function prove(project: Project, request: ProveRequest, caller: Caller): Promise<TaskOutcome | undefined> {
  const { session, host, by } = caller;
  const run = readableRun(project);
  const tree = await workingTree(project, true);
  const work = session && (await sessionsWork(project, session, tree));
  // The user's words are the task. An agent cannot put its own words or base in their place.
  const isBound = by === "agent" && (work !== undefined || session?.refused !== undefined);
  const stated = isBound && work?.task !== "" ? "" : request.task;
  const base = isBound ? undefined : request.base;

  const isSameTask = stated.trim() === "" || redactInstructions(stated) === run?.context.task;
  const isOwn = run && session && run.status !== "COMPLETE" && goesOn(run, session, tree);
  const isRetry = run && !work && isProof(run) && run.status !== "COMPLETE";
  if (run && isSameTask && base === undefined && (isOwn || isRetry)) {
    refuseIfHeld(run, session);
    return resume(project, optionsFor(caller, request.options), host);
  }
  const rest = work ?? (by === "user" && session ? await refusedWork(project, session, tree) : undefined);
  const from = base ?? rest?.base ?? (await uncoveredBase(project, { tree }));
  if (typeof from === "string" || from.tree !== tree) {
    return startProof(project, { ...request, task: stated || (rest?.task ?? ""), base: from }, tree, caller);
  }
  return run && (await verifyRun(run)).ok ? { run, note: "Nothing has changed since this run completed." } : undefined;
}

async function startProof(
  project: Project,
  { task, options, base }: ProveRequest,
  tree: string,
  caller: Caller,
): Promise<TaskOutcome> {
  refuseIfHeld(readableRun(project), caller.session);
  const run = await startTask(
    project,
    { kind: "prove", task, base, tree, options: optionsFor(caller, options) },
    caller.host,
  );
  return carryOn(run, caller.host);
}

/** A proof's task is fixed when it starts, so once the user has said more, only an interrupted one on the same files goes on. */
function goesOn(run: ForgeRun, session: Session, tree: string): boolean {
  if (run.id !== session.run && run.id !== session.completed) return false;
  return !(isProof(run) && session.hasSpoken) || (!run.finished && tree === run.context.tree);
}

/** What the session has changed since its mark, and the task that its conversation states. Undefined if nothing. */
async function sessionsWork(
  project: Project,
  session: Session,
  tree: string,
): Promise<{ task: string; base: Base } | undefined> {
  const base = await baseOf(project, session.mark);
  if (base.tree === tree) return undefined;
  const change = await changeBetween(project, base.tree, tree);
  const conversation = aboutChange(session.conversation, change);
  const { refused, proved } = session;
  if (!refused || !(tree === refused.mark.tree || takesUp(refused, conversation, change)))
    return { task: taskFrom(conversation, change, proved), base };
  // The refused work is being mended or undone, so it is judged again whole, and the mark goes back to where it began.
  const changes = { mark: refused.mark, conversation: [...refused.conversation, ...conversation], refused: undefined };
  return sessionsWork(project, updateSession(project.root, session, changes), tree);
}

/** Refused work that a later task has built on, and may have mended. Only a proof of the two together can clear it. */
async function refusedWork(
  project: Project,
  { refused, proved }: Session,
  tree: string,
): Promise<{ task: string; base: Base } | undefined> {
  if (!refused || (await refusedFiles(project)).length === 0) return undefined;
  const base = await baseOf(project, refused.mark);
  const conversation = [...refused.conversation, ...(proved?.conversation ?? [])];
  return { task: taskFrom(conversation, await changeBetween(project, base.tree, tree)), base };
}
