// The orders that a session's subagents fill. A role has one at a time. `crucible next` writes it, hooks note who took it
// and what came back, and the next `crucible next` sends that to the machine.
import { existsSync, readdirSync, rmSync } from "node:fs";
import * as z from "zod";
import { readRecord, writeRecord } from "../project/private-records.ts";
import { ordersFolder, seatFile } from "./session-places.ts";
import { isLive, readSession } from "./sessions.ts";

/** A dispatch that the host turned down fires no further hook, so it is known only by never starting. */
const START_MS = 10_000;

const orderSchema = z.object({
  role: z.string(),
  /** Names the run, the work order and how often the journal has answered it, so that no reply counts twice. */
  key: z.string(),
  session: z.string(),
  brief: z.string(),
  model: z.string().optional(),
  hidden: z.array(z.string()),
  timeoutMs: z.number(),
  dispatch: z
    .object({
      session: z.string(),
      toolUseId: z.string(),
      at: z.number(),
      started: z.boolean().optional(),
      /** From the result of that very tool call, so a subagent started by any other route answers nothing. */
      agentId: z.string().optional(),
    })
    .optional(),
});

const replySchema = z.object({ text: z.string(), at: z.number() });

export type Order = z.infer<typeof orderSchema>;

export function orderFile(root: string, role: string): string {
  return `${ordersFolder(root)}/${role}.order`;
}

export function readOrder(root: string, role: string): Order | undefined {
  return readRecord(orderFile(root, role), orderSchema);
}

export function writeOrder(root: string, order: Order): void {
  writeRecord(orderFile(root, order.role), order);
}

export function listOrders(root: string): Order[] {
  const names = existsSync(ordersFolder(root)) ? readdirSync(ordersFolder(root)) : [];
  return names.flatMap((name) => (name.endsWith(".order") && readOrder(root, name.slice(0, -".order".length))) || []);
}

/** Drops every order but these, and with the last of them all that subagents left. */
export function keepOrders(root: string, keys: string[]): void {
  const orders = listOrders(root);
  const dropped = orders.filter(({ key }) => !keys.includes(key));
  for (const { role } of dropped) rmSync(orderFile(root, role), { force: true });
  if (dropped.length === orders.length) rmSync(ordersFolder(root), { recursive: true, force: true });
}

/** Only a subagent's first final reply is kept. */
export function storeReply(root: string, agentId: string, text: string): void {
  const path = seatFile(root, agentId, "reply");
  if (!existsSync(path)) writeRecord(path, { text, at: Date.now() });
}

export function replyTo(root: string, { dispatch }: Order): { text: string; ms: number } | undefined {
  if (dispatch?.agentId === undefined) return undefined;
  const reply = readRecord(seatFile(root, dispatch.agentId, "reply"), replySchema);
  return reply && { text: reply.text, ms: Math.max(0, reply.at - dispatch.at) };
}

export function stateOfOrder(root: string, order: Order): "open" | "running" | "answered" {
  const { dispatch } = order;
  if (replyTo(root, order)) return "answered";
  if (!dispatch || !isLive(readSession(root, dispatch.session))) return "open";
  return Date.now() - dispatch.at < (dispatch.started ? order.timeoutMs : START_MS) ? "running" : "open";
}

/** Reopens the session's unanswered orders whose dispatch is known to have died. */
export function releaseOrders(
  root: string,
  session: string,
  hasDied: (dispatch: NonNullable<Order["dispatch"]>) => boolean,
): void {
  for (const order of listOrders(root)) {
    if (order.dispatch?.session === session && !replyTo(root, order) && hasDied(order.dispatch)) {
      writeOrder(root, { ...order, dispatch: undefined });
    }
  }
}
