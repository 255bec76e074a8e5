import type { PatternContext, PatternEvent } from "../../../machines/patterns/context.ts";
import { isMiss, type MissedCall, type PatternCast } from "../../../machines/patterns/request.ts";
import type { Section } from "../../agents/briefs/compose.ts";
import type { PatternRole } from "../../agents/briefs/patterns/roles.ts";
import { type AgentRequest, errorSentinel } from "../../agents/call.ts";
import { hiddenFromSeats } from "../../evidence/layout.ts";
import { redact, redactDeep } from "../../evidence/redaction.ts";
import type { Run, RunState } from "../../evidence/run.ts";
import { callFor, haltIfSpent, insistOn } from "../ask.ts";
import { Halted, NoData } from "../host.ts";
import type { Job } from "../loop.ts";
import type { PatternReport } from "./report.ts";
import type { Vendors } from "./vendors.ts";

export type PatternRun = Run<PatternContext, PatternEvent>;
export type PatternState = RunState<PatternContext, PatternEvent>;

/** The files that a report is kept as, by name. */
export type Render = (report: PatternReport) => Record<string, string>;

export interface PatternJob extends Job<PatternContext, PatternEvent> {
  /** Where the code under review can be read: the project, or a checkout of what is staged. */
  root: string;
  /** The backends as they can be run, with any secret in a shell line put back. */
  cast: PatternCast;
  vendors: Vendors;
  render: Render;
}

export function missOf(backend: string, error: string): MissedCall {
  return { sentinel: errorSentinel(backend), error: redact(error) };
}

/** For a phase in which every call failed. */
export function haltOver(summary: string, answers: Record<string, object>): Halted {
  const errors = Object.values(answers).flatMap((answer) => (isMiss(answer) ? [answer.error] : []));
  return new Halted([summary, ...new Set(errors)].join("\n"));
}

/** Asks a role that the run cannot do without. A second miss halts it. */
export function askOrHalt<Reply>(
  job: PatternJob,
  role: PatternRole<Reply>,
  backend: string,
  body: Section[],
): Promise<Reply> {
  return insistOn(job, { ...role, ...readOnly(job), backend, brief: (retry) => role.brief(body, retry) });
}

/**
 * Asks a role that the run can do without. A reply that is malformed, or in which `faultOf` finds a fault, is asked for once
 * more. Whatever else goes wrong is a miss.
 */
export async function askOrMiss<Reply>(
  job: PatternJob,
  role: PatternRole<Reply>,
  backend: string,
  body: () => Section[],
  faultOf: (reply: Reply) => string | undefined = () => undefined,
): Promise<Reply | MissedCall> {
  const retry = haltIfSpent(job);
  const answer = await job.vendors.ask(backend, () =>
    callFor(job, { ...role, ...readOnly(job), backend, brief: role.brief(body(), retry) }),
  );
  const again = (problem: string): MissedCall => {
    if (retry === undefined) throw new NoData(role.role, problem, false);
    return missOf(backend, problem);
  };
  if (answer.ok) {
    const fault = faultOf(answer.reply);
    return fault === undefined ? redactDeep(answer.reply) : again(fault);
  }
  const { kind, message } = answer.failure;
  return kind === "malformed" ? again(message) : missOf(backend, message);
}

function readOnly({ run, root }: PatternJob): Pick<AgentRequest<unknown>, "access" | "cwd" | "hidden"> {
  return { access: "read", cwd: root, hidden: hiddenFromSeats(run.project) };
}
