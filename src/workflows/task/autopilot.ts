import { existsSync } from "node:fs";
import { type AutopilotContext, type AutopilotEvent, autopilot, reasonToStop } from "../../../machines/autopilot.ts";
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
import { startAttempt, type TaskOutcome } from "./start.ts";

/** The autopilot that an attempt belongs to, unless that has finished. */
export function activeAutopilot({ project, context }: ForgeState): Run<AutopilotContext, AutopilotEvent> | undefined {
  const id = context.settings.options.autopilot?.id;
  const pilot = id !== undefined && existsSync(runFolder(project, id)) ? Run.open(autopilot, project, id) : undefined;
  return pilot?.finished ? undefined : pilot;
}

/** Drives `latest`, and then as many further attempts as its autopilot orders, if it has one. */
export async function driveAttempts(latest: ForgeRun, host: Host, changes: ForgeOptions): Promise<TaskOutcome> {
  const { project, context, finished } = latest;
  const named = context.settings.options.autopilot;
  // A first attempt only names its autopilot. A kill between the two journals leaves opening the second to `resume`.
  if (named && !finished && !existsSync(runFolder(project, named.id)))
    Run.create(autopilot, project, named.id, { event: { type: "run.started", maxAttempts: named.maxAttempts } });
  const pilot = activeAutopilot(latest);
  if (!pilot) return driveForge(latest, host).then(() => ({ run: latest }));
  let current = latest;
  const attempt = async (): Promise<AutopilotEvent> => {
    const action = nextAction({ ...factsOf(current), canRepair: true }, "next");
    const isCounted = pilot.context.attempts.some(({ runId }) => runId === current.id);
    if (isCounted && (action === "remediate" || action === "recheck")) {
      const options = { ...changes, autopilot: current.context.settings.options.autopilot };
      current = await startAttempt(current, { mode: action, options }, host);
    }
    await driveForge(current, host);
    return outcomeOf(current);
  };
  if (pilot.status === "HALTED") await pilot.append({ event: { type: "run.resumed" } });
  await drive(pilot, { attempt }, { signal: host.signal });
  if (pilot.status === "REFUSED") return { run: current, note: `Autopilot stopped: ${reasonToStop(pilot.context)}.` };
  return { run: current, note: current.finished ? pilot.context.halt?.reasons.join(" ") : undefined };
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
