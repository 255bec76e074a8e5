import { existsSync } from "node:fs";
import { type AutopilotContext, type AutopilotEvent, autopilot } from "../../../machines/autopilot.ts";
import { canonical } from "../../../machines/forge/amendments.ts";
import type { ForgeOptions } from "../../../machines/forge/records.ts";
import { faultsTheWork, nextAction } from "../../../machines/next-action.ts";
import type { ForgeRun, ForgeState } from "../../evidence/current-run.ts";
import { sha256 } from "../../hash.ts";
import { Run } from "../../evidence/run.ts";
import { runFolder } from "../../evidence/run-ids.ts";
import { factsOf } from "../../gate/next-command.ts";
import { Deferred, Halted, type Host } from "../host.ts";
import { drive } from "../loop.ts";
import { driveForge } from "../forge/drive.ts";
import { startAttempt } from "./start.ts";

export type AutopilotRun = Run<AutopilotContext, AutopilotEvent>;

/** The autopilot that an attempt belongs to, unless that has finished. */
export function activeAutopilot({ project, context }: ForgeState): AutopilotRun | undefined {
  const id = context.settings.options.autopilot?.id;
  const pilot = id !== undefined && existsSync(runFolder(project, id)) ? Run.open(autopilot, project, id) : undefined;
  return pilot?.finished ? undefined : pilot;
}

/** Opens the journal of the autopilot that a first attempt names. A kill between the two journals leaves that to `resume`. */
export function startAutopilot({ project, context }: ForgeState): void {
  const named = context.settings.options.autopilot;
  if (!named || existsSync(runFolder(project, named.id))) return;
  Run.create(autopilot, project, named.id, { event: { type: "run.started", maxAttempts: named.maxAttempts } });
}

/** Drives `latest` and then as many further attempts as the machine orders. Returns the last of them. */
export async function driveAutopilot(
  pilot: AutopilotRun,
  latest: ForgeRun,
  host: Host,
  changes: ForgeOptions = {},
): Promise<ForgeRun> {
  let current = latest;
  const attempt = async (): Promise<AutopilotEvent> => {
    const action = nextAction({ ...factsOf(current), canRepair: true }, "next");
    const isCounted = pilot.context.attempts.some(({ runId }) => runId === current.id);
    if (isCounted && (action === "remediate" || action === "recheck")) {
      const options = { ...changes, autopilot: current.context.settings.options.autopilot };
      current = await startAttempt(current, action, options, host);
    }
    await driveForge(current, host);
    return outcomeOf(current);
  };
  if (pilot.status === "HALTED") await pilot.append({ event: { type: "run.resumed" } });
  await drive(pilot, { attempt }, { signal: host.signal });
  return current;
}

function outcomeOf({ id, status, context }: ForgeState): AutopilotEvent {
  if (context.halt) throw new Halted(context.halt.reasons.join("\n"), context.halt.next);
  if (status !== "COMPLETE" && status !== "REFUSED") throw new Deferred();
  const { plan, tree, refusal, votes } = context;
  // Until the criteria are approved, any new wording is a new plan. Afterwards only new criteria are.
  const asked =
    votes.plan && refusal?.cause !== "plan"
      ? plan?.contract
      : (plan?.hash ?? refusal?.gaps.map(({ reason }) => reason));
  // After a refusal that found no fault, such as a stale one, the same code and plan do not mean that nothing was tried.
  const identity = sha256(canonical([asked, faultsTheWork(refusal?.cause)]));
  return {
    type: "attempt.finished",
    attempt: { runId: id, status, tree, plan: identity, remediable: refusal?.cause !== "controls" },
  };
}
