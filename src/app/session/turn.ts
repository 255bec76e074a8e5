import { rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { DEFAULT_MAX_ATTEMPTS } from "../../../machines/autopilot.ts";
import { attemptOf } from "../../../machines/forge/context.ts";
import { activationOf } from "../../evidence/activation.ts";
import { workingTree } from "../../session/marks.ts";
import { keepOrders, listOrders, type Order, readOrder } from "../../session/orders.ts";
import { sessionFile } from "../../session/session-places.ts";
import { progressOf, readSession, type Session, updateSession } from "../../session/sessions.ts";
import { settleSession } from "../../session/session-marks.ts";
import { UserError } from "../../errors.ts";
import type { Project } from "../../project/project.ts";
import type { Outcome } from "../../workflows/task/continuation.ts";
import { wantsThrough } from "../../workflows/forge/phases.ts";
import type { Host } from "../../workflows/host.ts";
import { APPROVE_COMMAND, advanceSession, type SessionRequest } from "./advance.ts";
import { dropClosedOrders, EXECUTOR, type Execution, sessionDelegate, takeStoredReplies } from "./delegate.ts";

export interface SessionOutcome extends Outcome {
  /** What the session must now fill. */
  orders: Order[];
  /** The run is not complete, but what comes next is the user's to say. */
  isUsersTurn: boolean;
}

/** The Claude Code session that this process was started from, if Crucible's hooks are at work in it. */
export function hostSession({ root, gitFolder }: Project): Session | undefined {
  const { CLAUDE_CODE_SESSION_ID: id, CRUCIBLE_ROLE: role } = process.env;
  if (!id || role) return undefined;
  const activation = activationOf(root);
  const isLinkedWorktree = gitFolder !== join(root, ".git");
  return activation === "active" || (activation === "inactive" && isLinkedWorktree) ? readSession(root, id) : undefined;
}

/** One call from a session: the engine's own steps, as far as they go without it. `cannot` is why the plan cannot be executed. */
export async function takeTurn(
  project: Project,
  joined: Session,
  { request, cannot }: { request?: SessionRequest; cannot?: string },
  { signal }: Host,
): Promise<SessionOutcome | undefined> {
  const { root } = project;
  let session = await settleSession(project, joined);
  if (cannot !== undefined && readOrder(root, EXECUTOR)?.session !== session.id) {
    throw new UserError("--cannot answers an order to execute a plan, and there is none. Run: crucible next");
  }
  const through = request && request.command !== "approve" ? request.through : session.through;
  const execution: Execution =
    cannot === undefined
      ? { status: "done", summary: "The session executed the plan." }
      : { status: "cannot", summary: cannot };
  const host: Host = {
    signal,
    delegate: sessionDelegate(session.id, request ? undefined : execution),
    wants: through === undefined ? undefined : wantsThrough(through),
    // As soon as there is a journal, so that a crash cannot leave a run that Stop does not know of.
    observe: ({ id }) => {
      if (id !== session.run) session = updateSession(root, session, { run: id });
    },
  };
  if (request) await takeStoredReplies(project, host);
  const outcome = await advanceSession(project, session, request, host);
  if (!outcome) return undefined;

  const { run } = outcome;
  dropClosedOrders(run);
  const orders = run.status === "IN_PROGRESS" ? listOrders(root).filter((order) => order.session === session.id) : [];
  const isPaused = run.status === "IN_PROGRESS" && orders.length === 0;
  // Left to itself, an agent that is turned back at every Stop would remediate for ever.
  const isSpent =
    run.status === "REFUSED" && (outcome.note !== undefined || attemptOf(run.context) % DEFAULT_MAX_ATTEMPTS === 0);
  const isUsersTurn = isPaused || isSpent;
  const letGo = isUsersTurn ? { tree: await workingTree(project), progress: progressOf(run) } : session.letGo;
  session = updateSession(root, session, { through: isPaused || run.finished ? undefined : through, letGo });
  await settleSession(project, session);

  const consent = sessionFile(root, session.id, "consent");
  if (run.context.halt?.next === APPROVE_COMMAND) writeFileSync(consent, run.context.halt.reasons.join("\n"));
  else rmSync(consent, { force: true });
  return { ...outcome, orders, isUsersTurn };
}

export async function afterAbandoning(project: Project, session: Session): Promise<void> {
  keepOrders(project.root, []);
  await settleSession(project, session);
}
