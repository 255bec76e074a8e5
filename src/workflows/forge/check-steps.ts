// Runs a plan's criteria and its probes, on the base tree and on the work.
import { posix } from "node:path";
import { hasBefore, hasPassed, passingBefore } from "../../../machines/forge/failures.ts";
import { planOf } from "../../../machines/forge/context.ts";
import type { ForgeEvent } from "../../../machines/forge/events.ts";
import { readArtifact } from "../../evidence/artifacts.ts";
import type { Pass } from "../../../machines/forge/records.ts";
import type { ForgeState } from "../../evidence/current-run.ts";
import { panelPlace, PLACES } from "../../evidence/layout.ts";
import { decisionText } from "../../gate/decision-text.ts";
import { ignoredChangedSince, ignoredNewerThan, ignoredStamp } from "../../sandbox/ignored-files.ts";
import { type Probe, validatorReplySchema } from "../../../machines/schemas/replies.ts";
import { lintProbes } from "../../checks/plan/read-plan.ts";
import { redact } from "../../evidence/redaction.ts";
import { document, inline, listSection } from "../../text/markdown.ts";
import { NoData } from "../host.ts";
import { standingRefusal } from "../task/dissent.ts";
import { requireConsent } from "./consent.ts";
import { askRole, type ForgeJob, isBuiltin, refuse } from "./job.ts";
import { passOnBase, probesContract, runPass, startOfTask, withLocalChecks } from "./passes.ts";
import { planScope, runnableContract } from "./plan-file.ts";
import { filesOfBaseline, hashOfCheck, withInheritedProbes } from "../task/inheritance.ts";
import { keepsFrozenContract, needsExecution } from "../../../machines/forge/conditions.ts";

const PASSES_OF_A_FLAKY_CHECK = 3;
const MOST_CHANGED_NAMED = 50;
const MOST_NAMED = 8;

export async function runBaseline(job: ForgeJob): Promise<ForgeEvent> {
  const contract = runnableContract(job.run);
  // A prover's probes came with its plan, so one question covers both.
  await requireConsent(job, contract, probesContract(job.run));
  const pass = hasBefore(job.run.context) ? await passOnBase(job, contract, "baseline/") : { results: [] };
  return { type: "baseline.ran", pass: await withIgnoredSuspects(job.run, pass) };
}

/** Both trees get today's git-ignored files, and the old code may fail on one that the work moved on, such as a database. */
async function withIgnoredSuspects({ project, context }: ForgeState, pass: Pass): Promise<Pass> {
  const { criteria } = planOf(context).contract;
  const isOdd = ({ id, status }: Pass["results"][number]): boolean =>
    status === "FAIL" && criteria.some((one) => one.id === id && one.kind === "preserve");
  const { tree, commit } = context.base;
  const newer = context.scan && pass.results.some(isOdd) ? await ignoredNewerThan(project, tree, commit) : [];
  if (newer.length === 0) return pass;
  const note = `The old code ran with today's git-ignored files, and these are newer than it: ${newer.slice(0, MOST_NAMED).join(", ")}. If one is the cause, have the check make its own in $SCRATCH`;
  const results = pass.results.map((one) => (isOdd(one) ? { ...one, reason: `${one.reason}. ${note}` } : one));
  return { ...pass, results };
}

/** The criteria and the base tree are those of an earlier attempt, so its baseline and plan review still hold. */
export async function carryReviewOver({ run, artifacts }: ForgeJob): Promise<ForgeEvent> {
  const { frozen } = run.context.inherited;
  if (!frozen) throw new Error("There is no earlier review to carry over");
  const copies = new Map<string, string>();
  for (const capture of filesOfBaseline(run, frozen.baseline)) {
    const name = `baseline/${posix.basename(capture)}`;
    copies.set(capture, await artifacts.writeVerbatim(["validation-artifacts", name], readArtifact(run, capture)));
  }
  if (run.context.kind === "forge") {
    const decision = decisionText("APPROVED in an earlier attempt", frozen.votes);
    await artifacts.write(panelPlace("plan", "decision.md"), decision);
  }
  const results = frozen.baseline.results.map((one) => ({ ...one, capture: copies.get(one.capture) ?? one.capture }));
  return { type: "review.carriedOver", baseline: { ...frozen.baseline, results } };
}

export async function runCriteria(job: ForgeJob): Promise<ForgeEvent> {
  const { project, context } = job.run;
  const contract = runnableContract(job.run);
  let pass = await runPass(job, contract, "");
  const flaky = flakyIn(job, pass);
  // The first pass stands unless a later one fails. All the criteria run, since one may rely on those before it.
  for (let count = 2; flaky.length > 0 && count <= PASSES_OF_A_FLAKY_CHECK && allPass(pass); count++) {
    const again = await runPass(job, contract, `repeat-${count}/`);
    if (!allPass(again)) pass = again;
  }
  const isDue = hasBefore(context) && pass.results.length > 0 && allPass(pass) && !(await baselineIsCurrent(job));
  const before = isDue ? await passOnBase(job, contract, "before/") : undefined;
  const isIdle = passingBefore(context, before).length > 0;
  const changed = isIdle ? await ignoredChangedSince(project, context.tree, startOfTask(job.run)) : undefined;
  return {
    type: "criteria.ran",
    pass: allPass(pass) && !isIdle ? await withLocalChecks(job, contract, pass) : pass,
    before,
    changedIgnored: changed?.slice(0, MOST_CHANGED_NAMED),
    flaky: flaky.length > 0 ? flaky : undefined,
  };
}

/** Before and after must differ by the diff alone. Any work since the baseline may have changed what git does not see. */
async function baselineIsCurrent({ run: { project, context } }: ForgeJob): Promise<boolean> {
  if (keepsFrozenContract(context) || (context.kind === "forge" && needsExecution(context))) return false;
  return (await ignoredStamp(project, context.base.tree)) === context.baseline?.ignored;
}

function flakyIn({ run: { context } }: ForgeJob, pass: Pass): string[] {
  const { failures } = context.inherited;
  if (failures?.tree !== context.tree) return [];
  const failedBefore = planOf(context).contract.criteria.filter((one) => failures.checks.includes(hashOfCheck(one)));
  return failedBefore.map(({ id }) => id).filter((id) => hasPassed(pass, id));
}

function allPass({ results }: Pass): boolean {
  return results.every(({ status }) => status === "PASS");
}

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
