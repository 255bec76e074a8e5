import { mayGoWithoutChecks } from "../../../machines/forge/conditions.ts";
import { failingEarlierCriteria, failingProjectChecks } from "../../../machines/forge/failures.ts";
import type { ForgeEvent } from "../../../machines/forge/events.ts";
import { planSchema } from "../../../machines/forge/records.ts";
import { proverReplySchema } from "../../../machines/schemas/replies.ts";
import { PLACES } from "../../evidence/layout.ts";
import { sha256 } from "../../hash.ts";
import { askRole, type ForgeJob } from "../forge/job.ts";
import { draftInFile, draftOfReply, frozenDraft, lintDraft } from "../forge/planning-steps.ts";

const PLAN_FOR_PROSE =
  "---\ncriteria: []\n---\nOnly prose changed, so there is nothing to run. It is judged by reading.\n";

/** The prover is the last resort: a retry keeps its criteria, a plan file brings its own, and prose needs none. */
export async function draftProof(job: ForgeJob): Promise<ForgeEvent> {
  const { run } = job;
  const { context } = run;
  const { frozen } = context.inherited;
  const isFirstDraft = context.drafts === 0;
  const kept = isFirstDraft && frozen?.plan.contract.criteria.length ? frozenDraft(run, frozen.plan) : undefined;
  const given = context.mode === "remediate" ? (draftInFile(run) ?? kept) : (kept ?? draftInFile(run));
  if (given) return lintDraft(job, given);
  // Only the prover can excuse a test, or retire an earlier task's criterion, that the new prose no longer meets.
  const breaksNothing = failingProjectChecks(context).length + failingEarlierCriteria(context).length === 0;
  if (isFirstDraft && mayGoWithoutChecks(context) && breaksNothing) return planForProse(job);
  const reply = await askRole(job, "prover", proverReplySchema);
  return lintDraft(job, { ...draftOfReply(reply), probes: reply.probes });
}

async function planForProse({ run, artifacts }: ForgeJob): Promise<ForgeEvent> {
  const path = await artifacts.writeVerbatim(PLACES.plan, PLAN_FOR_PROSE);
  const plan = planSchema.parse({ path, hash: sha256(PLAN_FOR_PROSE), contract: { criteria: [] }, amendments: [] });
  return { type: "plan.drafted", plan, probes: run.context.inherited.probes };
}
