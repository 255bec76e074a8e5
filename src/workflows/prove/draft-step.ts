import { amendmentsBetween, canonical } from "../../../machines/forge/amendments.ts";
import { mayGoWithoutChecks } from "../../../machines/forge/conditions.ts";
import type { ForgeEvent } from "../../../machines/forge/events.ts";
import { type Plan, planSchema } from "../../../machines/forge/records.ts";
import type { Contract } from "../../../machines/schemas/plan.ts";
import { proverReplySchema } from "../../../machines/schemas/replies.ts";
import { readPlan } from "../../checks/plan/read-plan.ts";
import { reveal } from "../../evidence/concealment.ts";
import { PLACES } from "../../evidence/layout.ts";
import { sha256 } from "../../hash.ts";
import type { Project } from "../../project/project.ts";
import { askRole, type ForgeJob, isBuiltin } from "../forge/job.ts";
import { planScope } from "../forge/plan-file.ts";
import { type Draft, draftInFile, draftOfReply, frozenDraft, lintDraft } from "../forge/planning-steps.ts";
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
  const draft = { ...draftOfReply(reply), probes: reply.probes };
  return lintDraft(job, held && hasSpoken ? withFrozenChecks(run.project, draft, held) : draft);
}

/** A plan for the user's new words need not repeat the refused work's checks. Only an amendment changes or drops one. */
function withFrozenChecks(project: Project, draft: Draft, plan: Plan): Draft {
  const reading = readPlan(draft.text, planScope(project, "prove"));
  const frozen = reveal(project, plan.contract);
  const isKept = (subject: string): boolean => !draft.reasonFor(subject);
  if (!reading.ok || !amendmentsBetween(frozen, reading.contract).some(({ subject }) => isKept(subject))) return draft;
  const { contract, body } = reading;
  const kept = frozen.criteria.filter(({ id }) => isKept(id));
  const added = contract.criteria
    .filter((criterion) => !kept.some((old) => canonical(old) === canonical(criterion)))
    .map((one) =>
      kept.some(({ id }) => id === one.id) ? { ...one, id: `${one.id}-${frozen.criteria.length + 1}` } : one,
    );
  const services = Object.entries(frozen.services).filter(([name]) => isKept(`services.${name}`));
  const whole: Contract = {
    ...contract,
    prepare: contract.prepare ?? (isKept("prepare") ? frozen.prepare : undefined),
    services: { ...Object.fromEntries(services), ...contract.services },
    criteria: [...kept, ...added],
  };
  return { ...draft, text: `---\n${JSON.stringify(whole, null, 2)}\n---\n${body}` };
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
