// What follows an attempt, of a forge or a prove. Every command, hook and autopilot asks here.
import type { Refusal } from "./forge/records.ts";
import type { RunStatus } from "./workflow.ts";

/** `next` leaves the choice to Crucible, as an autopilot does. The other two are the commands of those names. */
export type NextRequest = "next" | "resume" | "remediate";

export interface AttemptFacts {
  status: RunStatus;
  cause?: Refusal["cause"];
  /** Its journal is of an earlier format, and so takes no more lines even if it has no verdict. */
  isClosed: boolean;
  /** Its plan is approved, and the work has yet to be made. */
  awaitsExecution: boolean;
  /** Someone is cast who can change the code, or there is no work yet that a repair could be about. */
  canRepair: boolean;
  /** The request brings a plan or a shell line of its own. */
  bringsWork?: boolean;
  /** The verdict is whole, and about the code as it is now. */
  stands?: boolean;
}

/** `continue` drives the same run on, and the next two begin an attempt. Only a new task can follow `start`. */
type NextAction = "continue" | "remediate" | "recheck" | "done" | "start";

/** These refusals find no fault in the work, which only needs proving again. */
const BLAMELESS: Refusal["cause"][] = ["stale", "evidence", "controls", "discovery"];

export function faultsTheWork(cause: Refusal["cause"] | undefined): boolean {
  return cause !== undefined && !BLAMELESS.includes(cause);
}

export function nextAction(facts: AttemptFacts, request: NextRequest): NextAction {
  const { status, cause, isClosed, awaitsExecution, canRepair, bringsWork, stands } = facts;
  const attempt = (executes: boolean): NextAction => (executes ? "remediate" : "recheck");
  if (status === "ABANDONED") return "start";
  if (status === "IN_PROGRESS" || status === "HALTED") return isClosed ? attempt(awaitsExecution) : "continue";
  if (stands) return "done";
  if (request === "remediate") return attempt(bringsWork === true || faultsTheWork(cause));
  return attempt(request === "next" && canRepair && faultsTheWork(cause));
}
