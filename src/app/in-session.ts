// What a session adds to a request: its agent is the executor, and its record follows the run.
import { rmSync, writeFileSync } from "node:fs";
import { programOf } from "../../machines/schemas/roles.ts";
import { executorBrief } from "../agents/briefs/executor.ts";
import { callAgent } from "../agents/call.ts";
import { UserError } from "../errors.ts";
import type { ForgeState } from "../evidence/current-run.ts";
import type { Project } from "../project/project.ts";
import { settleSession } from "../session/session-marks.ts";
import { sessionFile } from "../session/session-files.ts";
import { type Session, updateSession } from "../session/sessions.ts";
import { Deferred, type Delegate, type Host } from "../workflows/host.ts";
import type { TaskOutcome } from "../workflows/task/continuation.ts";
import type { Caller } from "./caller.ts";
import type { DispatchRequest } from "./requests.ts";

export interface SessionOutcome extends TaskOutcome {
  /** The plan that the session's agent must now carry out. */
  brief?: string;
  /** The key of the phase that the run was to stop after. */
  through?: string;
}

export async function inSession(
  project: Project,
  caller: Caller & { session: Session },
  { request, through }: { request: DispatchRequest; through?: string },
  work: (caller: Caller) => Promise<TaskOutcome | undefined>,
): Promise<SessionOutcome | undefined> {
  const { root } = project;
  let session = await settleSession(project, caller.session);
  const cannot = request.type === "next" ? request.cannot : undefined;
  if (cannot !== undefined && session.executing === undefined) {
    throw new UserError("--cannot answers an order to carry out a plan, and there is none.");
  }
  const executed = request.type === "next" ? session.executing : undefined;
  let brief: string | undefined;
  const roles = caller.host.delegate;
  const delegate: Delegate = {
    fills: (backend) => programOf(backend) === session.host,
    async answer(question, run, order) {
      const { role, backend, schema } = question;
      if (role !== "executor") return roles ? roles.answer(question, run, order) : callAgent(question);
      if (run.id !== executed) {
        brief = executorBrief(run as ForgeState, { reply: false });
        throw new Deferred();
      }
      const status = cannot === undefined ? "done" : "cannot";
      const reply = schema.parse({ status, summary: cannot ?? "The session carried out the plan." });
      // What the conversation costs is not the run's to count, and the budget need not warn of it.
      return { call: { role, backend, ms: 0, costUsd: 0 }, ok: true, reply };
    },
  };
  const host: Host = {
    ...caller.host,
    delegate,
    observe(run, running) {
      // As soon as there is a journal, so that a crash cannot leave a run that the session does not know of.
      if (run.id !== session.run) session = updateSession(root, session, { run: run.id, completed: undefined });
      // Should the user interrupt, the next turn's end must not start on the same files again unasked.
      if (caller.by !== "agent" && running.length > 0) {
        const { tree } = (run as ForgeState).context;
        if (tree !== session.notCompleteOn) session = updateSession(root, session, { notCompleteOn: tree });
      }
      caller.host.observe?.(run, running);
    },
  };
  if (caller.by === "user" && request.type === "prove") session = updateSession(root, session, { isPaused: undefined });
  const outcome = await work({ ...caller, session, host });
  if (!outcome) return undefined;

  const { run } = outcome;
  const isRefusedWork = run.status === "REFUSED" && run.context.scan !== undefined;
  const isAgentsTurn = brief !== undefined || isRefusedWork;
  const hasStopped = run.status === "IN_PROGRESS" && brief === undefined;
  // An agent's shell may lack what a hook has, such as the sign-in, so after a halt there the turn's end tries again.
  const isSettled = !isAgentsTurn && (caller.by !== "agent" || hasStopped || cannot !== undefined);
  session = updateSession(root, session, {
    run: run.id,
    hasSpoken: undefined,
    isOrdered: session.isOrdered || (caller.by === "user" && isAgentsTurn),
    executing: brief !== undefined || cannot !== undefined ? run.id : undefined,
    through: hasStopped || run.finished ? undefined : through,
    notCompleteOn: isSettled ? (run.context.halt?.tree ?? run.context.tree) : undefined,
  });
  await settleSession(project, session);

  const consent = sessionFile(root, session.id, "consent");
  if (run.context.halt?.consent) writeFileSync(consent, run.context.halt.reasons.join("\n"));
  else rmSync(consent, { force: true });
  return { ...outcome, brief };
}
