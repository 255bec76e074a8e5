import type { ForgeEvent } from "../../../machines/forge/events.ts";
import { engineRefusal } from "../../../machines/forge/refusals.ts";
import { indexRun } from "../../evidence/indexes.ts";
import { PLACES } from "../../evidence/layout.ts";
import { finalFacts } from "../../gate/facts.ts";
import { gateGaps } from "../../gate/gate.ts";
import { refusalText } from "../../gate/refusal-text.ts";
import { buildReport, reportText } from "../../gate/report.ts";
import { type ForgeJob, refuse } from "./job.ts";

export async function indexEvidence({ run }: ForgeJob): Promise<ForgeEvent> {
  await indexRun(run.project.evidenceRoot, run.id);
  return { type: "evidence.indexed" };
}

export async function runGate({ run, artifacts }: ForgeJob): Promise<ForgeEvent> {
  // The journal on disk is what `verify` will read, so that is what must hold.
  run.catchUp();
  const gaps = gateGaps(run);
  if (gaps.length > 0) {
    return refuse(engineRefusal("evidence", "completion-gate", "The evidence does not bear the verdicts out.", gaps));
  }
  await artifacts.writeVerbatim(PLACES.report, reportText(buildReport(run, "COMPLETE")));
  return { type: "run.completed", facts: await finalFacts(run, "COMPLETE") };
}

export async function writeRefusal({ run, artifacts }: ForgeJob): Promise<ForgeEvent> {
  const report = buildReport(run, "REFUSED");
  if (!report.refusal) throw new Error("The run is refusing without a refusal");
  await artifacts.writeVerbatim(PLACES.report, reportText(report));
  await artifacts.writeVerbatim(PLACES.refusal, refusalText(report, report.refusal, new Date().toISOString()));
  return { type: "run.refused", facts: await finalFacts(run, "REFUSED") };
}
