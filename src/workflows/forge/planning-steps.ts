import { posix } from "node:path";
import { amendmentsBetween } from "../../../machines/forge/amendments.ts";
import { attemptOf } from "../../../machines/forge/context.ts";
import type { ForgeEvent } from "../../../machines/forge/events.ts";
import type { Amendment } from "../../../machines/forge/records.ts";
import type { Contract } from "../../../machines/schemas/plan.ts";
import { plannerReplySchema } from "../../../machines/schemas/replies.ts";
import { readPlan } from "../../checks/plan.ts";
import { readArtifact } from "../../evidence/artifacts.ts";
import { conceal, reveal } from "../../evidence/concealment.ts";
import type { ForgeState } from "../../evidence/current-run.ts";
import { sha256 } from "../../hash.ts";
import { artifactPath, PLACES } from "../../evidence/layout.ts";
import { code, document, fenced, inline, table } from "../../text/markdown.ts";
import { redact, redactInstructions } from "../../evidence/redaction.ts";
import { askRole, type ForgeJob } from "./job.ts";
import { hideNeeds, planScope, readPlanFile } from "./plan-file.ts";
import { protectFaults } from "./protected-paths.ts";

interface Draft {
  text: string;
  /** Why something frozen was changed. A planner must say; a plan file speaks for itself. */
  reasonFor: (subject: string) => string | undefined;
}

export async function draftPlan(job: ForgeJob): Promise<ForgeEvent> {
  const { run, artifacts } = job;
  const { project, context } = run;
  const draft = await obtainDraft(job);
  const reading = readPlan(draft.text, planScope(project));
  if (reading.ok) hideNeeds(reading.contract);
  const text = conceal(project, draft.text, redactInstructions);
  const path = await artifacts.writeVerbatim(PLACES.plan, text);
  if (!reading.ok) return { type: "plan.rejected", path, faults: reading.errors };

  const contract = conceal(project, reading.contract, redactInstructions);
  const frozen = context.inherited.frozen?.plan;
  const amendments = (frozen ? amendmentsBetween(frozen.contract, contract) : []).map(
    (change): Amendment => ({
      ...change,
      reason: redact(draft.reasonFor(change.subject) ?? ""),
      attempt: attemptOf(context),
    }),
  );
  const faults = amendments
    .filter(({ reason }) => reason === "")
    .map(
      ({ subject, before }) =>
        `${subject}: it is frozen, and was changed or dropped with no amendment. Put it back, or state one. It was: ${before}`,
    );
  const newlyProtected = contract.protect.filter((entry) => !frozen?.contract.protect.includes(entry));
  faults.push(...(await protectFaults(project, newlyProtected)));
  if (faults.length > 0) return { type: "plan.rejected", path, faults };

  await artifacts.writeVerbatim(PLACES.requirements, requirementsText(run, contract));
  const plan = { path, hash: sha256(text), contract, amendments: [...(frozen?.amendments ?? []), ...amendments] };
  return { type: "plan.drafted", plan };
}

/** Moves a rejected draft and its captures aside, so that the next draft can take their names. */
export async function shelvePlan({ run, artifacts }: ForgeJob): Promise<ForgeEvent> {
  const shelf = `rejected-${run.context.drafts}`;
  const baseline = artifactPath(run.project, run.id, ["validation-artifacts", "baseline/"]);
  const drafted = [PLACES.plan, PLACES.requirements].map((place) => artifactPath(run.project, run.id, place));
  for (const path of run.artifacts.keys()) {
    if (!drafted.includes(path) && !path.startsWith(baseline)) continue;
    const name = `${shelf}/${path.startsWith(baseline) ? "baseline/" : ""}${posix.basename(path)}`;
    await artifacts.writeVerbatim(["oracle-plan-reviews", name], readArtifact(run, path));
    artifacts.release(path);
  }
  return { type: "plan.shelved", folder: artifactPath(run.project, run.id, ["oracle-plan-reviews", shelf]) };
}

async function obtainDraft(job: ForgeJob): Promise<Draft> {
  const { run } = job;
  const { mode, drafts, inherited, settings } = run.context;
  if (mode === "recheck" && inherited.frozen && drafts === 0) {
    return {
      text: reveal(run.project, readArtifact(run, inherited.frozen.plan.path).toString()),
      reasonFor: () => undefined,
    };
  }
  const { planFile } = settings.options;
  if (planFile !== undefined)
    return { text: readPlanFile(run.project, planFile), reasonFor: () => `Changed in ${planFile}.` };
  const { plan, amendments } = await askRole(job, "planner", plannerReplySchema);
  return { text: plan, reasonFor: (subject) => amendments.find((stated) => stated.subject === subject)?.reason };
}

function requirementsText(run: ForgeState, { criteria }: Contract): string {
  const rows = criteria.map(({ id, kind, claim }) => [
    inline(id),
    kind,
    inline(claim),
    code(artifactPath(run.project, run.id, ["validation-artifacts", `${id}.txt`])),
  ]);
  return document(`Requirements of run ${run.id}`, [
    "## Task",
    fenced(run.context.task),
    "## Mandatory success criteria",
    table(["ID", "Kind", "Claim", "Proof"], rows),
  ]);
}
