import { needsExecution, planIsApproved } from "../../machines/forge/conditions.ts";
import { type AttemptFacts, nextAction } from "../../machines/next-action.ts";
import { BUILTIN } from "../../machines/schemas/roles.ts";
import type { RunStatus } from "../../machines/workflow.ts";
import type { ForgeState } from "../evidence/current-run.ts";
import { FORMAT_VERSION } from "../evidence/journal.ts";
import { hasProver } from "../../machines/prove/conditions.ts";

export const START_COMMAND = 'crucible forge "<task>"';
export const PROVE_COMMAND = "crucible prove";
const RESUME_COMMAND = "crucible resume";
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

/**
 * The one way on from a run, for every message about it. That is `prove`, unless a forge has something left to do or a
 * halt has a remedy of its own. `hasMoved` if the code is no longer what the run judged.
 */
export function nextCommand(run: ForgeState, status: RunStatus | "STALE", hasMoved = false): string {
  const { kind, scan, halt, settings } = run.context;
  if (status === "COMPLETE") return "crucible report";
  if (status === "ABANDONED") return PROVE_COMMAND;
  // Later work needs a prover. Without one, only the run's own plan can judge it.
  if (status === "STALE") return hasProver(settings) && hasMoved ? PROVE_COMMAND : RESUME_COMMAND;
  const action = nextAction({ ...factsOf(run), status, isClosed: false }, "next");
  if (action === "continue") {
    const next = halt?.next ?? RESUME_COMMAND;
    return kind === "prove" && (scan || !needsExecution(run.context))
      ? next.replace(RESUME_COMMAND, PROVE_COMMAND)
      : next;
  }
  const isRepairDue = kind === "forge" && action === "remediate";
  if (isRepairDue && !(scan && hasMoved)) return "crucible remediate";
  return scan || kind === "prove" ? PROVE_COMMAND : RESUME_COMMAND;
}
