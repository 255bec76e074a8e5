import { planOf, probeId } from "../../../machines/forge/context.ts";
import type { ForgeEvent } from "../../../machines/forge/events.ts";
import { staleRefusal } from "../../../machines/forge/refusals.ts";
import type { Contract } from "../../../machines/schemas/plan.ts";
import { type Probe, validatorReplySchema } from "../../../machines/schemas/replies.ts";
import { lintProbes } from "../../checks/plan.ts";
import { conceal, reveal } from "../../evidence/concealment.ts";
import { PLACES } from "../../evidence/layout.ts";
import { document, inline, listSection } from "../../text/markdown.ts";
import { redact, redactInstructions } from "../../evidence/redaction.ts";
import { staleFiles } from "../../git/diff.ts";
import { NoData } from "../host.ts";
import { watchingControls } from "../task/controls.ts";
import { standingRefusal } from "../task/dissent.ts";
import { askRole, type ForgeJob, isBuiltin, refuse } from "./job.ts";
import { passInPlace, passOptions } from "./passes.ts";
import { planScope, runnableContract } from "./plan-file.ts";

export function runCriteria(job: ForgeJob): Promise<ForgeEvent> {
  return validate(job, "criteria.ran", runnableContract(job.run.project, planOf(job.run.context)));
}

export async function proposeProbes(job: ForgeJob): Promise<ForgeEvent> {
  const { context } = job.run;
  const standing = standingRefusal(context, ["appeal", "consensus", "quorum"]);
  if (standing) return refuse(standing);
  const proposed = isBuiltin(job.run, "validator") ? [] : await askValidator(job);
  const repeated = new Set(context.inherited.probes.map(({ run }) => run));
  return {
    type: "probes.proposed",
    probes: [...context.inherited.probes, ...proposed.filter(({ run }) => !repeated.has(run))],
  };
}

export function runProbes(job: ForgeJob): Promise<ForgeEvent> {
  const { project, context } = job.run;
  const criteria = (context.probes ?? []).map((probe, index) => ({
    id: probeId(index),
    kind: "change" as const,
    ...reveal(project, probe),
  }));
  return validate(job, "probes.ran", { ...runnableContract(project, planOf(context)), criteria });
}

async function askValidator(job: ForgeJob): Promise<Probe[]> {
  const { project } = job.run;
  const { summary, probes } = await askRole(job, "validator", validatorReplySchema);
  const faults = lintProbes(probes, planScope(project));
  if (faults.length > 0) throw new NoData("validator", faults.join("; "), false);
  const claims = probes.map(({ claim }) => inline(redact(claim)));
  await job.artifacts.write(
    PLACES.validator,
    document("The validator's probes", [inline(redact(summary)), ...listSection("Claims", claims)]),
  );
  return probes.map((probe) => conceal(project, probe, redactInstructions));
}

function validate(job: ForgeJob, type: "criteria.ran" | "probes.ran", contract: Contract): Promise<ForgeEvent> {
  const { project, context } = job.run;
  return watchingControls(job, async () => {
    const { pass, before, leftovers } = await passInPlace(
      job,
      passOptions(job, contract, type === "probes.ran" ? "probes/" : ""),
    );
    if (before === context.tree) return { type, pass, leftovers };
    return refuse(staleRefusal("validation", (await staleFiles(project, context.tree, leftovers)) ?? []));
  });
}
