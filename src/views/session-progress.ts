import { roleName } from "../../machines/schemas/roles.ts";
import { phasesOf, type WorkOrder } from "../../machines/workflow.ts";
import type { RunState } from "../evidence/run.ts";
import { usageOf } from "../evidence/usage.ts";
import { duration, spending } from "./terminal.ts";

/** The phase, who or what it waits for, and the time and cost so far. */
export function progressLine(run: RunState, running: readonly WorkOrder[], elapsedMs: number): string {
  const phases = phasesOf(run.snapshot.machine).filter(({ key }) => running.some(({ phase }) => phase === key));
  const time = duration(Math.floor(elapsedMs / 1000) * 1000).replace(".0s", "s");
  const doing = [phases.map(({ title }) => title).join(", "), waitingFor(running)].filter(Boolean).join(": ");
  return [doing, time, spending(usageOf(run.lines))].filter(Boolean).join(" · ");
}

/** Who or what these orders are waiting for. */
export function waitingFor(orders: readonly WorkOrder[]): string {
  return [...new Set(orders.map(nameOf))].join(", ");
}

function nameOf({ role, item, title, activity }: WorkOrder): string {
  if (!activity) return role ? roleName(role, item === "judge") : title.toLowerCase();
  return activity.lastMs === undefined ? activity.name : `${activity.name} (${duration(activity.lastMs)} last time)`;
}
