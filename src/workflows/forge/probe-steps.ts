import type { ForgeEvent } from "../../../machines/forge/events.ts";
import { type Probe, validatorReplySchema } from "../../../machines/schemas/replies.ts";
import { lintProbes } from "../../checks/plan/read-plan.ts";
import { PLACES } from "../../evidence/layout.ts";
import { redact } from "../../evidence/redaction.ts";
import { document, inline, listSection } from "../../text/markdown.ts";
import { NoData } from "../host.ts";
import { standingRefusal } from "../task/dissent.ts";
import { withInheritedProbes } from "../task/inheritance.ts";
import { askRole, type ForgeJob, isBuiltin, refuse } from "./job.ts";
import { passOnBase, probesContract, runPass, withLocalChecks } from "./passes.ts";
import { planScope } from "./plan-file.ts";

export async function proposeProbes(job: ForgeJob): Promise<ForgeEvent> {
  const standing = standingRefusal(job.run.context);
  if (standing) return refuse(standing);
  const proposed = isBuiltin(job.run, "validator") ? [] : await askValidator(job);
  return { type: "probes.proposed", probes: withInheritedProbes(job.run, proposed) };
}

export async function runProbes(job: ForgeJob): Promise<ForgeEvent> {
  const standing = standingRefusal(job.run.context);
  if (standing) return refuse(standing);
  const contract = probesContract(job.run);
  const pass = await runPass(job, contract, "probes/");
  const failed = contract.criteria.filter((_, index) => pass.results[index]?.status === "FAIL");
  const before =
    failed.length > 0 ? await passOnBase(job, { ...contract, criteria: failed }, "probes/before/") : undefined;
  // A clone replays only the probes that caught a defect in an earlier attempt.
  const isReplayed = job.run.context.inherited.probes.length > 0;
  return { type: "probes.ran", pass: isReplayed ? await withLocalChecks(job, contract, pass) : pass, before };
}

async function askValidator(job: ForgeJob): Promise<Probe[]> {
  const { summary, probes } = await askRole(job, "validator", validatorReplySchema);
  const faults = lintProbes(probes, planScope(job.run.project));
  if (faults.length > 0) throw new NoData("validator", faults.join("; "), false);
  const claims = probes.map(({ claim }) => inline(redact(claim)));
  const text = document("The validator's probes", [inline(redact(summary)), ...listSection("Claims", claims)]);
  await job.artifacts.write(PLACES.validator, text);
  return probes;
}
