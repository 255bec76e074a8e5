import type { WorkOrder } from "../../machines/workflow.ts";
import type { AgentAnswer, AgentRequest } from "../agents/call.ts";
import type { RunState } from "../evidence/run.ts";

/** What surrounds the loop: a terminal, a pipe or a Claude Code session. */
export interface Host {
  signal: AbortSignal;
  /** Called whenever a run's journal, or the set of orders being carried out, changes. */
  observe?: (run: RunState, running: readonly WorkOrder[]) => void;
  /** Present when a person can be asked. */
  confirm?: (question: string) => Promise<boolean>;
  /** Fills some backends' calls in place of their programs. */
  delegate?: Delegate;
  /** The delegate's roles are subagents of a session, which can read only inside the project. */
  hasSubagents?: boolean;
  /** Roles must be unable to read anything but their copy, as where the work is a stranger's. */
  confinesRoles?: boolean;
  /** Orders that this turns down are left open, and the loop returns once no other remains. */
  wants?: (order: WorkOrder) => boolean;
}

export interface Delegate {
  fills: (backend: string) => boolean;
  /** Throws `Deferred` while the answer is still to come. The order is asked for again on the next drive. */
  answer: <Reply>(request: AgentRequest<Reply>, run: RunState, order: WorkOrder) => Promise<AgentAnswer<Reply>>;
}

/** The order is in someone else's hands for now. It stays open and the run stays in progress. */
export class Deferred extends Error {}

/** The order cannot be carried out until a person acts. The run halts once its other orders have finished. */
export class Halted extends Error {
  constructor(
    reason: string,
    readonly next = "crucible resume",
  ) {
    super(reason);
  }
}

/** Its text is kept as it is: a mask over what only looks like a password could hide part of a command. */
export class ConsentNeeded extends Halted {
  constructor(
    request: string,
    readonly commands: string[],
  ) {
    super(request, "crucible approve");
  }
}

/** An agent's call brought nothing usable. This is journaled, and the order is then carried out again. */
export class NoData extends Error {
  constructor(
    readonly role: string,
    problem: string,
    readonly final: boolean,
  ) {
    super(problem);
  }
}
