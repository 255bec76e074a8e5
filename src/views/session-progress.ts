import { phasesOf, type WorkOrder } from "../../machines/workflow.ts";
import type { RunState } from "../evidence/run.ts";
import { usageOf } from "../evidence/usage.ts";
import { duration, spending } from "./terminal.ts";

/** The phase, who or what it waits for, and the time and cost so far. */
export function progressLine(run: RunState, running: readonly WorkOrder[], elapsedMs: number): string {
  const phases = phasesOf(run.snapshot.machine).filter(({ key }) => running.some(({ phase }) => phase === key));
  const waitingFor = new Set(running.map(({ role, title }) => role ?? title.toLowerCase()));
  const time = duration(Math.floor(elapsedMs / 1000) * 1000).replace(".0s", "s");
  const doing = [phases.map(({ title }) => title).join(", "), [...waitingFor].join(", ")].filter(Boolean).join(": ");
  return [doing, time, spending(usageOf(run.lines))].filter(Boolean).join(" · ");
}
