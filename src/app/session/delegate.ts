// Inside a session the `claude` backend is the session itself: its subagents fill the roles, and it executes the plan.
import { openOrders, type WorkOrder } from "../../../machines/workflow.ts";
import { executorBrief } from "../../agents/briefs/executor.ts";
import { type AgentAnswer, type AgentRequest, wholeBrief } from "../../agents/call.ts";
import { parseReply } from "../../agents/reply.ts";
import { currentRun, type ForgeState } from "../../evidence/current-run.ts";
import { withLock } from "../../process/lock.ts";
import { keepOrders, listOrders, orderFile, readOrder, replyTo, writeOrder } from "../../session/orders.ts";
import { redact } from "../../evidence/redaction.ts";
import type { RunState } from "../../evidence/run.ts";
import type { Project } from "../../project/project.ts";
import { driveForge } from "../../workflows/forge/drive.ts";
import { Deferred, type Delegate, type Host } from "../../workflows/host.ts";

export const EXECUTOR = "executor";

/** The session's word on the plan that it was given to execute. */
export interface Execution {
  status: "done" | "cannot";
  summary: string;
}

/** A subagent can be given a model only by these names. Any other goes to the `claude` program. */
const SUBAGENT_BACKEND = /^claude(?::(sonnet|opus|haiku|fable))?$/;

export function sessionDelegate(session: string, execution?: Execution): Delegate {
  return {
    fills: (backend) => SUBAGENT_BACKEND.test(backend),
    async answer(request, run, workOrder) {
      const { role, backend, hidden = [], timeoutSeconds } = request;
      const { root } = run.project;
      const key = keyOf(run, workOrder);
      const earlier = readOrder(root, role);
      if (earlier?.key === key) {
        const isReported = role === EXECUTOR && earlier.session === session && execution;
        const reply = isReported ? { text: JSON.stringify(execution), ms: 0 } : replyTo(root, earlier);
        if (reply) return answerFrom(request, reply);
      }
      const brief =
        role === EXECUTOR
          ? executorBrief(run as ForgeState, { reply: false })
          : wholeBrief({ ...request, prompt: "Your brief follows." });
      const model = SUBAGENT_BACKEND.exec(backend)?.[1];
      const order = { role, key, session, brief, model, hidden, timeoutMs: timeoutSeconds * 1000 };
      if (earlier?.key !== key) writeOrder(root, order);
      else {
        // A hook may be noting its dispatch at this very moment.
        await withLock(orderFile(root, role), () =>
          writeOrder(root, { ...order, dispatch: readOrder(root, role)?.dispatch }),
        );
      }
      throw new Deferred();
    },
  };
}

/** Sends the replies that subagents have already given to the machine, so that whoever goes on never asks those roles again. */
export async function takeStoredReplies(project: Project, { signal }: Host): Promise<void> {
  const answered = listOrders(project.root).filter((order) => replyTo(project.root, order));
  const run = answered.length > 0 ? currentRun(project) : undefined;
  if (run?.status !== "IN_PROGRESS") return;
  const delegate = sessionDelegate(answered[0]?.session ?? "");
  const wants = (order: WorkOrder): boolean =>
    answered.some(({ key }) => key === keyOf(run, order)) &&
    Object.entries(run.context.settings.cast).some(([role, backend]) => role === order.role && delegate.fills(backend));
  await driveForge(run, { signal, delegate, wants });
}

/** Forgets the orders that the run no longer has open. */
export function dropClosedOrders(run: RunState): void {
  keepOrders(
    run.project.root,
    openOrders(run.snapshot).map((order) => keyOf(run, order)),
  );
}

/** Changes as soon as the journal holds any answer to the order, which is what makes a reply count once. */
function keyOf({ id, lines }: RunState, order: WorkOrder): string {
  return `${id} ${order.id} ${lines.filter((line) => line.order === order.id).length}`;
}

function answerFrom<Reply>(
  { role, backend, schema }: AgentRequest<Reply>,
  { text, ms }: { text: string; ms: number },
): AgentAnswer<Reply> {
  const call = { role, backend, ms };
  const parsed = parseReply(text, schema);
  if (parsed.ok) return { call, ...parsed };
  const message = `${parsed.problem}. It must be one JSON object in the role's reply format.`;
  return { call, ok: false, failure: { kind: "malformed", message, text: redact(text) } };
}
