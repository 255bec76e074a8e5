// A role's subagent gets the engine's brief and answers to the engine. The session that dispatches it has no say in either.
import { writeFileSync } from "node:fs";
import { withLock } from "../../process/lock.ts";
import {
  listOrders,
  orderFile,
  readOrder,
  releaseOrders,
  stateOfOrder,
  storeReply,
  writeOrder,
} from "../../session/orders.ts";
import { seatFile } from "../../session/session-places.ts";
import { textOf } from "../../guard/tool-calls.ts";
import { nodeDisk } from "./node-disk.ts";
import type { Payload } from "./payload.ts";
import { beforeTool, denying, type Reply } from "./replies.ts";
import type { Site } from "./site.ts";
import { leaveReceipt, policyOf } from "./tool-hooks.ts";

export async function onSubagentEvent(payload: Payload, site: Site): Promise<Reply> {
  const { hook_event_name: event, tool_name: tool, tool_input: input } = payload;
  const { root } = site;
  const role = /^crucible:([\w-]+)$/.exec(
    event.includes("ToolUse") ? textOf(input.subagent_type) : payload.agent_type,
  )?.[1];
  if (event === "PreToolUse" && (tool === "SendMessage" || tool === "TaskStop")) return guardSeats(payload, site);
  if (role === undefined) return {};
  if (event === "PreToolUse") return dispatch(payload, site, role);
  const order = readOrder(root, role);
  if (!order?.dispatch) return {};
  if (event === "SubagentStop") storeReply(root, payload.agent_id, payload.last_assistant_message ?? "");
  else await withLock(orderFile(root, role), () => follow(payload, root, role));
  return {};
}

async function dispatch(payload: Payload, site: Site, role: string): Promise<Reply> {
  const { root } = site;
  const { session_id: session, tool_use_id: toolUseId, tool_input: input } = payload;
  const unordered = `This session has no order for ${role}. Run \`crucible next\`, and dispatch only what it lists.`;
  if (readOrder(root, role)?.session !== session) return refuse(payload, site, "no-order", unordered);
  const { order, state } = await withLock(orderFile(root, role), () => {
    const order = readOrder(root, role);
    const state = order && stateOfOrder(root, order);
    if (order && state === "open") writeOrder(root, { ...order, dispatch: { session, toolUseId, at: Date.now() } });
    return { order, state };
  });
  if (!order) return refuse(payload, site, "no-order", unordered);
  if (state !== "open") {
    const reason =
      state === "running" ? "is at work already. Wait for it, then run" : "has answered, and that stands. Run";
    return refuse(payload, site, "second-dispatch", `${role} ${reason} \`crucible next\`.`);
  }
  // Built afresh: the parent's model, effort, name and isolation would each be a way to steer the role.
  return beforeTool({
    updatedInput: {
      subagent_type: `crucible:${role}`,
      description: `Crucible ${role}`,
      prompt: order.brief,
      model: order.model,
      run_in_background: input.run_in_background,
    },
  });
}

/** Notes that a dispatch started, which subagent it became, or that it ended without a reply. */
function follow(payload: Payload, root: string, role: string): void {
  const order = readOrder(root, role);
  if (!order?.dispatch) return;
  if (payload.hook_event_name === "SubagentStart") {
    writeFileSync(seatFile(root, payload.agent_id, "hidden"), order.hidden.join("\n"));
    writeOrder(root, { ...order, dispatch: { ...order.dispatch, started: true } });
  } else if (order.dispatch.toolUseId === payload.tool_use_id) {
    const { agentId, status } = payload.tool_response ?? {};
    writeOrder(root, { ...order, dispatch: { ...order.dispatch, started: true, agentId } });
    if (status !== "async_launched") {
      releaseOrders(root, payload.session_id, ({ toolUseId }) => toolUseId === payload.tool_use_id);
    }
  }
}

/** Stopping a role whose verdict looks bad, to dispatch it again, would be asking twice. */
async function guardSeats(payload: Payload, site: Site): Promise<Reply> {
  const { to, task_id, shell_id } = payload.tool_input;
  const target = textOf(to ?? task_id ?? shell_id).trim();
  const seat = listOrders(site.root).find(({ role, dispatch }) => {
    const isNamed = target === "*" || target.toLowerCase().includes(role);
    const id = dispatch?.agentId;
    return (
      dispatch && (isNamed || (id !== undefined && target !== "" && (id.startsWith(target) || target.includes(id))))
    );
  });
  if (!seat) return {};
  const reason = `${seat.role} works alone, from Crucible's brief. Wait for it, then run \`crucible next\`.`;
  return refuse(payload, site, "seat-message", reason);
}

async function refuse(payload: Payload, site: Site, rule: string, reason: string): Promise<Reply> {
  const { tool_name: tool, tool_input: input, tool_use_id: id, session_id: session, cwd } = payload;
  const policy = await policyOf(nodeDisk, site);
  await leaveReceipt(nodeDisk, site, policy, { tool, input, id, session, cwd }, { outcome: "denied", rule });
  return denying(reason);
}
