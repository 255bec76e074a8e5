import type { ForgeContext } from "../../../machines/forge/context.ts";
import type { ForgeEvent } from "../../../machines/forge/events.ts";
import { engineRefusal } from "../../../machines/forge/refusals.ts";
import type { ForgeRun } from "../../evidence/current-run.ts";
import { DamagedEvidenceError } from "../../evidence/journal.ts";
import { writeMissingProofs } from "../../gate/proof-writing.ts";
import { pruneWhenDue } from "../../gate/prune.ts";
import { artifactGaps } from "../../gate/recorded-files.ts";
import { publishViews } from "../../gate/shared-views.ts";
import { UserError } from "../../errors.ts";
import type { Host } from "../host.ts";
import { drive, type Step } from "../loop.ts";
import { recordTrial } from "./trial.ts";
import * as discoverySteps from "./discovery-steps.ts";
import * as executionSteps from "./execution-steps.ts";
import { refuse } from "./job.ts";
import * as checkSteps from "./check-steps.ts";
import { getConsent } from "./consent.ts";
import * as panelSteps from "./panel-steps.ts";
import { checkProject } from "./project-step.ts";
import { fillSeats } from "./cast.ts";
import { hideNeeds } from "./plan-file.ts";
import * as planningSteps from "./planning-steps.ts";
import * as scanSteps from "./scan-steps.ts";
import * as verdictSteps from "./verdict-steps.ts";
import { forge } from "../../../machines/forge/machine.ts";
import { phasesOf, type WorkOrder } from "../../../machines/workflow.ts";

type ForgeStep = Step<ForgeContext, ForgeEvent>;

/** All that a file of steps exports is a step, under the name by which a state orders it. */
export const STEPS = Object.fromEntries(
  [discoverySteps, planningSteps, checkSteps, executionSteps, scanSteps, panelSteps, verdictSteps]
    .flatMap((file) => Object.entries<ForgeStep>(file))
    .concat(Object.entries({ getConsent, fillSeats, checkProject }))
    .map(([name, step]) => [name, catchingRefusals(step)]),
);

/** Takes one attempt, forge or prove, as far as it can go, and keeps the shared views in step with it. */
export async function driveForge(run: ForgeRun, host: Host): Promise<void> {
  const plan = run.context.plan ?? run.context.inherited.frozen?.plan;
  if (plan) hideNeeds(plan.contract);
  // Before anything can crash, so that an earlier run's COMPLETE is not left on show.
  await publishViews(run.project, run);
  await drive(run, STEPS, host);
  if (run.status === "COMPLETE") await writeMissingProofs(run.project, run.context.tree, run);
  await publishViews(run.project, run).catch((error: unknown) => {
    // A stray file in the evidence folder stops the indexing. It must not hide the outcome, and the next run names it.
    if (!(error instanceof UserError)) throw error;
  });
  await recordTrial(run);
  if (run.finished) await pruneWhenDue(run.project);
}

function catchingRefusals(step: ForgeStep): ForgeStep {
  return (job) =>
    step(job).catch((error: unknown) => {
      const gaps = error instanceof DamagedEvidenceError ? artifactGaps(job.run) : [];
      if (gaps.length === 0) throw error;
      return refuse(engineRefusal("evidence", job.order.phase ?? "", "Evidence was altered during the run.", gaps));
    });
}

/** For `Host.wants`: the orders of this phase and the earlier ones, and those of no phase, such as writing a refusal. */
export function wantsThrough(phaseKey: string): (order: WorkOrder) => boolean {
  const keys = phasesOf(forge.machine).map(({ key }) => key);
  if (!keys.includes(phaseKey)) throw new Error(`The forge has no phase ${phaseKey}. It has ${keys.join(", ")}`);
  const wanted = keys.slice(0, keys.indexOf(phaseKey) + 1);
  return ({ phase }) => phase === undefined || wanted.includes(phase);
}
