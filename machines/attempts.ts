import type { ForgeContext } from "./forge/context.ts";
import type { ForgeEvent } from "./forge/events.ts";
import { forge } from "./forge/machine.ts";
import { prove } from "./prove/machine.ts";
import type { Workflow } from "./workflow.ts";

/** The workflows whose runs are attempts at a task, and can be the current run. */
export const ATTEMPT_WORKFLOWS = { forge, prove };

export function attemptWorkflow(kind: string): Workflow<ForgeContext, ForgeEvent> | undefined {
  return Object.values(ATTEMPT_WORKFLOWS).find((workflow) => workflow.kind === kind);
}
