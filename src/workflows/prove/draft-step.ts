import { mayGoWithoutChecks } from "../../../machines/forge/conditions.ts";
import type { ForgeEvent } from "../../../machines/forge/events.ts";
import { planSchema } from "../../../machines/forge/records.ts";
import { proverReplySchema } from "../../../machines/schemas/replies.ts";
import { PLACES } from "../../evidence/layout.ts";
import { sha256 } from "../../hash.ts";
import { withFrozenChecks } from "../forge/frozen-checks.ts";
import { askRole, type ForgeJob, isBuiltin } from "../forge/job.ts";
import { draftInFile, draftOfReply, frozenDraft, lintDraft } from "../forge/planning-steps.ts";
import { Halted } from "../host.ts";

const PLAN_FOR_PROSE =
  "---\ncriteria: []\n---\nOnly prose changed, so there is nothing to run. It is judged by reading.\n";

/** The prover is the last resort: a retry keeps its criteria, a plan file brings its own, and prose needs none. */
export async function draftProof(job: ForgeJob): Promise<ForgeEvent> {
  const { run } = job;
  const { context } = run;
  const { frozen, hasSpoken } = context.inherited;
  const isFirstDraft = context.drafts === 0;
  const held = frozen?.plan.contract.criteria.length ? frozen.plan : undefined;
  const asksAgain = hasSpoken && !isBuiltin(run, "prover");
  const kept = isFirstDraft && held && !asksAgain ? frozenDraft(run, held) : undefined;
  const given = context.mode === "remediate" || hasSpoken ? (draftInFile(run) ?? kept) : (kept ?? draftInFile(run));
  if (given) return lintDraft(job, given);
  if (isFirstDraft && !held && mayGoWithoutChecks(context)) return planForProse(job);
  const reply = await askRole(job, "prover", proverReplySchema);
  return lintDraft(job, withFrozenChecks(run, { ...draftOfReply(reply), probes: reply.probes }));
}

/** That is no fault of the work's. Resuming gives the prover as many tries again. */
export async function haltForPlan({ run }: ForgeJob): Promise<ForgeEvent> {
  const faults = run.context.correction?.faults.map(({ reason }) => `  ${reason}`) ?? [];
  const remedy = "Try again, or give the prover's role to a stronger model.";
  throw new Halted(
    ["The prover wrote no plan that passes the lint. Its last had these faults:", ...faults, remedy].join("\n"),
  );
}

async function planForProse({ run, artifacts }: ForgeJob): Promise<ForgeEvent> {
  const path = await artifacts.writeVerbatim(PLACES.plan, PLAN_FOR_PROSE);
  const plan = planSchema.parse({ path, hash: sha256(PLAN_FOR_PROSE), contract: { criteria: [] }, amendments: [] });
  return { type: "plan.drafted", plan, probes: run.context.inherited.probes };
}
