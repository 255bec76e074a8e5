import { finalPanels, rulingPanel } from "../../../machines/forge/final-seats.ts";
import { type ForgeContext, probeId } from "../../../machines/forge/context.ts";
import type { ForgeEvent } from "../../../machines/forge/events.ts";
import type { Refusal } from "../../../machines/forge/records.ts";
import type { Contract } from "../../../machines/schemas/plan.ts";
import { type Probe, validatorReplySchema } from "../../../machines/schemas/replies.ts";
import { lintProbes } from "../../checks/plan/read-plan.ts";
import { conceal } from "../../evidence/concealment.ts";
import type { ForgeState } from "../../evidence/current-run.ts";
import { PLACES } from "../../evidence/layout.ts";
import { redact, redactInstructions } from "../../evidence/redaction.ts";
import { document, inline, listSection } from "../../text/markdown.ts";
import { NoData } from "../host.ts";
import { standingRefusal } from "../task/dissent.ts";
import { askRole, type ForgeJob, isBuiltin, refuse } from "./job.ts";
import { contractOfProbes, passOnBase, passOnWork, withLocalChecks } from "./passes.ts";
import { planScope } from "./plan-file.ts";

export async function proposeProbes(job: ForgeJob): Promise<ForgeEvent> {
  const standing = refusalThatStands(job.run.context);
  if (standing) return refuse(standing);
  const proposed = isBuiltin(job.run, "validator") ? [] : await askValidator(job);
  return { type: "probes.proposed", probes: withInheritedProbes(job.run, proposed) };
}

export async function runProbes(job: ForgeJob): Promise<ForgeEvent> {
  const standing = refusalThatStands(job.run.context);
  if (standing) return refuse(standing);
  const contract = probesContract(job.run);
  const pass = await passOnWork(job, contract, "probes/");
  const failed = contract.criteria.filter((_, index) => pass.results[index]?.status === "FAIL");
  const before =
    failed.length > 0 ? await passOnBase(job, { ...contract, criteria: failed }, "probes/before/") : undefined;
  // A clone replays only the probes that caught a defect in an earlier attempt.
  const isReplayed = job.run.context.inherited.probes.length > 0;
  return { type: "probes.ran", pass: isReplayed ? await withLocalChecks(job, contract, pass) : pass, before };
}

export function probesContract(run: ForgeState): Contract {
  return contractOfProbes(
    run,
    (run.context.probes ?? []).map((probe, index) => ({ id: probeId(index), ...probe })),
  );
}

/** Those of earlier attempts, and then the new ones as the journal may hold them. */
export function withInheritedProbes({ project, context }: ForgeState, proposed: Probe[]): Probe[] {
  const { probes } = context.inherited;
  const concealed = proposed.map((probe) => conceal(project, probe, redactInstructions));
  return [...probes, ...concealed.filter(({ run }) => !probes.some((earlier) => earlier.run === run))];
}

function refusalThatStands(context: ForgeContext): Refusal | undefined {
  return standingRefusal(context, [rulingPanel(context), ...finalPanels(context)]);
}

async function askValidator(job: ForgeJob): Promise<Probe[]> {
  const { summary, probes } = await askRole(job, "validator", validatorReplySchema);
  const faults = lintProbes(probes, planScope(job.run.project));
  if (faults.length > 0) throw new NoData("validator", faults.join("; "), false);
  const claims = probes.map(({ claim }) => inline(redact(claim)));
  await job.artifacts.write(
    PLACES.validator,
    document("The validator's probes", [inline(redact(summary)), ...listSection("Claims", claims)]),
  );
  return probes;
}
