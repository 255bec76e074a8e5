import type { Refusal } from "../../machines/forge/records.ts";
import { BUILTIN } from "../../machines/schemas/roles.ts";
import type { RunStatus } from "../../machines/workflow.ts";
import type { ForgeState } from "../evidence/current-run.ts";

export const START_COMMAND = 'crucible forge "<task>"';
export const RESUME_COMMAND = "crucible resume";

/** Whether planning and executing again is the way out. Otherwise the same work only needs proving again. */
export function needsRemediation({ cause }: Refusal): boolean {
  return !["stale", "evidence", "controls", "discovery"].includes(cause);
}

export function nextCommand({ context }: ForgeState, status: RunStatus): string {
  if (status === "COMPLETE") return "crucible verify";
  if (status === "ABANDONED") return START_COMMAND;
  if (status === "REFUSED" && context.refusal && needsRemediation(context.refusal)) {
    const nobodyExecutes = context.scan !== undefined && context.settings.cast.executor === BUILTIN;
    return nobodyExecutes ? RESUME_COMMAND : "crucible remediate";
  }
  return context.halt?.next ?? RESUME_COMMAND;
}
