import type { ForgeContext } from "../../../machines/forge/context.ts";
import type { ForgeEvent } from "../../../machines/forge/events.ts";
import { engineRefusal } from "../../../machines/forge/refusals.ts";
import type { ForgeRun } from "../../evidence/current-run.ts";
import { DamagedEvidenceError } from "../../evidence/journal.ts";
import { artifactGaps } from "../../gate/gate.ts";
import { publishViews } from "../../gate/shared-views.ts";
import { UserError } from "../../errors.ts";
import type { Host } from "../host.ts";
import { drive, type Step } from "../loop.ts";
import { recordTrial } from "./trial.ts";
import { analyseCodebase, rankSkills, researchDocumentation, takeInventory } from "./discovery-steps.ts";
import { execute, startWork } from "./execution-steps.ts";
import { Refused, refuse } from "./job.ts";
import { askSeat, closePanel, openPanel } from "./panel-steps.ts";
import { hideNeeds } from "./plan-file.ts";
import { carryReviewOver, getConsent, runBaseline } from "./plan-review-steps.ts";
import { draftPlan, shelvePlan } from "./planning-steps.ts";
import { scanDiff } from "./scan-step.ts";
import { proposeProbes, runCriteria, runProbes } from "./validation-steps.ts";
import { indexEvidence, runGate, writeRefusal } from "./verdict-steps.ts";

type ForgeStep = Step<ForgeContext, ForgeEvent>;

const STEPS = Object.fromEntries(
  Object.entries({
    takeInventory,
    analyseCodebase,
    researchDocumentation,
    rankSkills,
    draftPlan,
    shelvePlan,
    getConsent,
    runBaseline,
    carryReviewOver,
    startWork,
    execute,
    scanDiff,
    runCriteria,
    proposeProbes,
    runProbes,
    openPanel,
    askSeat,
    closePanel,
    indexEvidence,
    runGate,
    writeRefusal,
  }).map(([name, step]) => [name, catchingRefusals(step)]),
);

/** Takes one attempt as far as it can go, and keeps the shared views in step with it. */
export async function driveForge(run: ForgeRun, host: Host): Promise<void> {
  const plan = run.context.plan ?? run.context.inherited.frozen?.plan;
  if (plan) hideNeeds(plan.contract);
  // Before anything can crash, so that an earlier run's COMPLETE is not left on show.
  await publishViews(run.project, run);
  await drive(run, STEPS, host);
  await publishViews(run.project, run).catch((error: unknown) => {
    // A stray file in the evidence folder stops the indexing. It must not hide the outcome, and the next run names it.
    if (!(error instanceof UserError)) throw error;
  });
  await recordTrial(run);
}

function catchingRefusals(step: ForgeStep): ForgeStep {
  return (job) =>
    step(job).catch((error: unknown) => {
      if (error instanceof Refused) return refuse(error.refusal);
      const gaps = error instanceof DamagedEvidenceError ? artifactGaps(job.run) : [];
      if (gaps.length === 0) throw error;
      return refuse(engineRefusal("evidence", job.order.phase ?? "", "Evidence was altered during the run.", gaps));
    });
}
