import { posix } from "node:path";
import type * as z from "zod";
import { amendmentsBetween, canonical } from "../../../machines/forge/amendments.ts";
import { attemptOf } from "../../../machines/forge/context.ts";
import type { ForgeEvent } from "../../../machines/forge/events.ts";
import { earlierCriteria } from "../../gate/branch/earlier-criteria.ts";
import { type Amendment, type EarlierResult, type Plan, planSchema } from "../../../machines/forge/records.ts";
import type { Contract } from "../../../machines/schemas/plan.ts";
import { plannerReplySchema, type Probe, proverReplySchema } from "../../../machines/schemas/replies.ts";
import { lintProbes, readPlan } from "../../checks/plan/read-plan.ts";
import { readArtifact } from "../../evidence/artifacts.ts";
import { conceal, reveal } from "../../evidence/concealment.ts";
import type { ForgeState } from "../../evidence/current-run.ts";
import { artifactPath, PLACES } from "../../evidence/layout.ts";
import { redact, redactInstructions } from "../../evidence/redaction.ts";
import { sha256 } from "../../hash.ts";
import { code, document, fenced, inline, table } from "../../text/markdown.ts";
import { askRole, type ForgeJob, isBuiltin } from "./job.ts";
import { hideNeeds, planScope, readPlanFile } from "./plan-file.ts";
import { withInheritedProbes } from "../task/inheritance.ts";
import { guardedPathFaults } from "./protected-paths.ts";
import { mayGoWithoutChecks } from "../../../machines/forge/conditions.ts";
import { Halted } from "../host.ts";

const PLAN_FOR_PROSE =
  "---\ncriteria: []\n---\nOnly prose changed, so there is nothing to run. It is judged by reading.\n";

type EarlierClaim = Pick<EarlierResult, "id" | "claim">;

interface Draft {
  text: string;
  title?: string;
  /** Why something frozen was changed. An agent must say; a plan file speaks for itself. */
  reasonFor: (subject: string) => string | undefined;
  probes?: Probe[];
  /** A format 1 plan has the network although its text does not say so. */
  network?: boolean;
}

/** What a run records before it has a plan, and so keeps when the plan is set aside. */
const OF_THE_DIFF = /^(?:diff\.patch|changes\.md|since-last-attempt\.patch|checks\/.*|earlier\/.*)$/;

export async function draftPlan(job: ForgeJob): Promise<ForgeEvent> {
  const { run } = job;
  const { mode, drafts, inherited } = run.context;
  const { frozen } = inherited;
  if (mode === "recheck" && frozen && drafts === 0) return lintDraft(job, frozenDraft(run, frozen.plan));
  const earlier = await earlierClaims(run);
  const draft = draftInFile(run) ?? draftOfReply(run, await askRole(job, "planner", plannerReplySchema, { earlier }));
  return lintDraft(job, draft, earlier);
}

/** A plan is written before the earlier tasks' criteria have run, so they are looked up. */
async function earlierClaims(run: ForgeState): Promise<EarlierClaim[]> {
  return (await earlierCriteria(run)).flatMap(({ runId, contract }) =>
    contract.criteria.map(({ id, claim }) => ({ id: `${runId}/${id}`, claim: redact(claim) })),
  );
}

function frozenDraft(run: ForgeState, { path, contract }: Plan): Draft {
  const text = reveal(run.project, readArtifact(run, path).toString());
  return { text, reasonFor: () => undefined, network: contract.network };
}

function draftInFile({ project, context }: ForgeState): Draft | undefined {
  const { planFile } = context.settings.options;
  if (planFile === undefined) return undefined;
  return {
    text: readPlanFile(project, planFile),
    reasonFor: (subject) => (subject.includes("/") ? undefined : `Changed in ${planFile}.`),
  };
}

function draftOfReply(run: ForgeState, { plan, amendments, ...rest }: z.infer<typeof plannerReplySchema>): Draft {
  const reasonFor = (subject: string): string | undefined => amendments.find((one) => one.subject === subject)?.reason;
  return withFrozenChecks(run, { ...rest, text: plan, reasonFor });
}

async function lintDraft(job: ForgeJob, draft: Draft, claims?: EarlierClaim[]): Promise<ForgeEvent> {
  const { run, artifacts } = job;
  const { project, context } = run;
  const reading = readPlan(draft.text, planScope(project, context.kind));
  if (reading.ok) hideNeeds(reading.contract);
  const text = conceal(project, draft.text, redactInstructions);
  const path = await artifacts.writeVerbatim(PLACES.plan, text);
  const probeFaults = lintProbes(draft.probes ?? [], planScope(project));
  if (!reading.ok) return { type: "plan.rejected", path, faults: [...reading.errors, ...probeFaults] };

  const network = draft.network ?? reading.contract.network;
  const frozen = context.inherited.frozen?.plan;
  // Frozen criteria, and a user's own, may pass files to each other.
  const isFresh = frozen ? frozen.contract.freshScratch : context.settings.options.planFile === undefined;
  const settings = { network, ...(isFresh && { freshScratch: isFresh }) };
  const contract = conceal(project, { ...reading.contract, ...settings }, redactInstructions);
  const attempt = attemptOf(context);
  const amendments = (frozen ? amendmentsBetween(frozen.contract, contract) : []).map(
    (change): Amendment => ({ ...change, reason: redact(draft.reasonFor(change.subject) ?? ""), attempt }),
  );
  const isRetired = (id: string): boolean => frozen?.amendments.some(({ subject }) => subject === id) === true;
  const earlier = claims ?? context.earlier ?? (await earlierClaims(run));
  const retirements = earlier.flatMap(({ id, claim }): Amendment[] => {
    const reason = isRetired(id) ? undefined : (contract.retire?.[id] ?? draft.reasonFor(id));
    return reason ? [{ subject: id, before: claim, after: "null", reason: redact(reason), attempt }] : [];
  });
  const added = (key: "protect" | "absent"): string[] =>
    (contract[key] ?? []).filter((entry) => !frozen?.contract[key]?.includes(entry));
  const faults = [
    ...amendments.filter(({ reason }) => reason === "").map(unstated),
    ...(await guardedPathFaults(project, { protect: added("protect"), absent: added("absent") }, context.base.tree)),
    ...probeFaults,
  ];
  if (faults.length > 0) return { type: "plan.rejected", path, faults };

  await artifacts.writeVerbatim(PLACES.requirements, requirementsText(run, contract));
  const plan = {
    title: draft.title?.trim() ? redact(draft.title) : frozen?.title,
    path,
    hash: sha256(text),
    contract,
    amendments: [...(frozen?.amendments ?? []), ...amendments, ...retirements],
  };
  const probes = context.kind === "prove" ? withInheritedProbes(run, draft.probes ?? []) : undefined;
  return { type: "plan.drafted", plan, probes };
}

/** Moves a draft and its captures aside, so that the next draft can take their names. */
export async function shelvePlan({ run, artifacts }: ForgeJob): Promise<ForgeEvent> {
  const shelf = `rejected-${run.context.drafts}`;
  const captures = artifactPath(run.project, run.id, ["validation-artifacts", ""]);
  const drafted = [PLACES.plan, PLACES.requirements].map((place) => artifactPath(run.project, run.id, place));
  for (const path of run.artifacts.keys()) {
    const name = path.startsWith(captures) ? path.slice(captures.length) : posix.basename(path);
    if (path.startsWith(captures) ? OF_THE_DIFF.test(name) : !drafted.includes(path)) continue;
    await artifacts.writeVerbatim(["oracle-plan-reviews", `${shelf}/${name}`], readArtifact(run, path));
    artifacts.release(path);
  }
  return { type: "plan.shelved", folder: artifactPath(run.project, run.id, ["oracle-plan-reviews", shelf]) };
}

function unstated({ subject, before }: Amendment): string {
  return `${subject}: it is frozen, and was changed or dropped with no amendment. Put it back, or state one. It was: ${before}`;
}

function requirementsText(run: ForgeState, { criteria }: Contract): string {
  const proofOf = (id: string): string => artifactPath(run.project, run.id, ["validation-artifacts", `${id}.txt`]);
  const rows = criteria.map(({ id, kind, claim }) => [inline(id), kind, inline(claim), code(proofOf(id))]);
  return document(`Requirements of run ${run.id}`, [
    "## Task",
    fenced(run.context.task),
    "## Mandatory success criteria",
    table(["ID", "Kind", "Claim", "Proof"], rows),
  ]);
}

/** A plan for the user's new words need not repeat the refused work's checks. Only an amendment changes or drops one. */
function withFrozenChecks({ project, context }: ForgeState, draft: Draft): Draft {
  const plan = context.inherited.frozen?.plan;
  if (!plan || !context.inherited.hasSpoken) return draft;
  const reading = readPlan(draft.text, planScope(project, context.kind));
  const frozen = reveal(project, plan.contract);
  const isKept = (subject: string): boolean => !draft.reasonFor(subject);
  if (!reading.ok || !amendmentsBetween(frozen, reading.contract).some(({ subject }) => isKept(subject))) return draft;
  const { contract, body } = reading;
  const kept = frozen.criteria.filter(({ id }) => isKept(id));
  const added = contract.criteria.flatMap((one) => {
    const old = kept.find(({ id }) => id === one.id);
    if (!old) return one;
    return canonical(old) === canonical(one) ? [] : { ...one, id: `${one.id}-${frozen.criteria.length + 1}` };
  });
  const services = Object.entries(frozen.services).filter(([name]) => isKept(`services.${name}`));
  const whole: Contract = {
    ...contract,
    protect: [...new Set([...(isKept("protect") ? frozen.protect : []), ...contract.protect])],
    prepare: contract.prepare ?? (isKept("prepare") ? frozen.prepare : undefined),
    services: { ...Object.fromEntries(services), ...contract.services },
    criteria: [...kept, ...added],
  };
  return { ...draft, text: `---\n${JSON.stringify(whole, null, 2)}\n---\n${body}` };
}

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
  if (!isFirstDraft || held || !mayGoWithoutChecks(context))
    return lintDraft(job, draftOfReply(run, await askRole(job, "prover", proverReplySchema)));
  const path = await job.artifacts.writeVerbatim(PLACES.plan, PLAN_FOR_PROSE);
  const plan = planSchema.parse({ path, hash: sha256(PLAN_FOR_PROSE), contract: { criteria: [] }, amendments: [] });
  return { type: "plan.drafted", plan, probes: context.inherited.probes };
}

/** That is no fault of the work's. Resuming gives the prover as many tries again. */
export async function haltForPlan({ run }: ForgeJob): Promise<ForgeEvent> {
  const faults = run.context.correction?.faults.map(({ reason }) => `  ${reason}`) ?? [];
  const heading = "The prover wrote no plan that passes the lint. Its last had these faults:";
  throw new Halted([heading, ...faults, "Try again, or give the prover's role to a stronger model."].join("\n"));
}
