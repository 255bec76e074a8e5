import { needsExecution, planIsApproved } from "../../machines/forge/conditions.ts";
import { type AttemptFacts, nextAction } from "../../machines/next-action.ts";
import { BUILTIN } from "../../machines/schemas/roles.ts";
import type { RunStatus } from "../../machines/workflow.ts";
import type { ForgeState } from "../evidence/current-run.ts";
import { FORMAT_VERSION } from "../evidence/journal.ts";

export const START_COMMAND = 'crucible forge "<task>"';
export const PROVE_COMMAND = "crucible prove";
export const RESUME_COMMAND = "crucible resume";
export const FIX_COMMAND = "crucible fix";

export function factsOf({ context, status, format }: ForgeState): AttemptFacts {
  return {
    status,
    cause: context.refusal?.cause,
    isClosed: format < FORMAT_VERSION,
    awaitsExecution: context.scan === undefined && planIsApproved(context) && needsExecution(context),
    canRepair: context.scan === undefined || context.settings.cast.executor !== BUILTIN,
  };
}

/** The command that does what `nextAction` would. */
export function nextCommand(run: ForgeState, status: RunStatus): string {
  const action = nextAction({ ...factsOf(run), status, isClosed: false, stands: status === "COMPLETE" }, "next");
  if (action.type === "done") return "crucible verify";
  if (action.type === "start") return START_COMMAND;
  if (action.type === "continue") return run.context.halt?.next ?? RESUME_COMMAND;
  return action.mode === "remediate" ? "crucible remediate" : RESUME_COMMAND;
}
