import { existsSync } from "node:fs";
import { failure, type Gap } from "../../machines/forge/records.ts";
import type { Assurance } from "../../machines/schemas/roles.ts";
import type { RunStatus } from "../../machines/workflow.ts";
import { runIdsIn } from "../evidence/proof/committed.ts";
import { chosenRun, type ForgeState } from "../evidence/current-run.ts";
import { hiddenFromGit } from "../evidence/hidden-from-git.ts";
import { DamagedEvidenceError, unlessDamaged } from "../evidence/journal.ts";
import { listProofIds, newestRunId, noteOnMisnamedProof } from "../evidence/run-ids.ts";
import { readPosition } from "../git/trunk.ts";
import { withWorkingTree, type WorkingTree } from "../git/working-tree.ts";
import { isInFolders, ownFolders } from "../git/checkout.ts";
import type { Project } from "../project/project.ts";
import { runFacts } from "./facts.ts";
import { gateFailures } from "./gate.ts";
import { FIX_COMMAND, nextCommand, PROVE_COMMAND } from "./next-command.ts";

export interface Verification {
  ok: boolean;
  /** STALE and DAMAGED are what became of a verdict since; NO_RUN, that there is none. */
  status: RunStatus | "STALE" | "DAMAGED" | "NO_RUN";
  summary: string;
  runId?: string;
  assurance?: Assurance;
  gaps: Gap[];
  /** With STALE: the files changed since, where the judged tree can still be found. */
  changed?: string[];
  next?: string;
}

export const DAMAGE_ADVICE = {
  summary: `\`${FIX_COMMAND}\` repairs it where a whole copy is left. Otherwise restore it from git, or prove the work again.`,
  next: 'crucible prove "<task>" --base <ref before the work>',
};

const UNPROVEN_BRANCH = {
  summary: "The last verdict came with the trunk, and the code has changed since. This branch has none of its own.",
  next: PROVE_COMMAND,
};

type RunVerification = Verification & { run?: ForgeState };

/** Whether the named run, or else the current one, is COMPLETE, whole, and about the code as it is now. */
export function verify(project: Project, runId?: string): Promise<RunVerification> {
  return withWorkingTree(project, (workingTree) => verifyOn(project, workingTree, runId));
}

async function verifyOn(project: Project, workingTree: WorkingTree, runId?: string): Promise<RunVerification> {
  const run = unlessDamaged(() => chosenRun(project, runId));
  if (run instanceof DamagedEvidenceError) {
    const summary = `${run.message} ${DAMAGE_ADVICE.summary}`;
    const hasProof = runId === undefined && listProofIds(project)[0] === newestRunId(project);
    const next = hasProof ? FIX_COMMAND : DAMAGE_ADVICE.next;
    return { ok: false, status: "DAMAGED", summary, runId, gaps: [], next };
  }
  if (run && runId !== undefined) return { ...(await verifyRun(run)), run };
  if (run) {
    const verification = await verifyRun(run, workingTree);
    const forkPoint = verification.status === "STALE" && readPosition(project).forkPoint;
    const isOfTrunk = forkPoint && runIdsIn(project, forkPoint).has(run.id);
    return unlessRefused(project, { ...verification, ...(isOfTrunk && UNPROVEN_BRANCH), run });
  }
  const hidden = (await hiddenFromGit(project)).map(({ problem, remedy }) => ` Note that ${problem}. ${remedy}`);
  const summary = `Nothing is proven. \`${PROVE_COMMAND}\` judges finished work.${hidden.join("")}${noteOnMisnamedProof(project)}`;
  return unlessRefused(project, { ok: false, status: "NO_RUN", summary, gaps: [], next: PROVE_COMMAND });
}

export async function verifyRun(run: ForgeState, workingTree?: WorkingTree): Promise<Verification> {
  const { project, context, status } = run;
  const { report } = runFacts(run);
  const about = { ok: false, runId: run.id, assurance: report.assurance };
  if (!workingTree && status === "COMPLETE") return withWorkingTree(project, (own) => verifyRun(run, own));
  const tree = context.scan ? await workingTree?.fingerprint(context.leftovers) : undefined;
  const hasMoved = tree !== undefined && tree !== context.tree;
  if (status !== "COMPLETE") {
    const summary =
      (status === "REFUSED" && context.refusal?.summary) ||
      context.halt?.reasons.join(" ") ||
      "The run has no verdict.";
    return {
      ...about,
      status,
      summary,
      gaps: report.refusal?.gaps ?? [],
      next: nextCommand(run, status, hasMoved),
    };
  }
  const failures = gateFailures(run, { tree });
  // `changed` says the same as the fingerprint's gap, and names the files.
  const gaps = failures.filter(({ code }) => code !== "fingerprint").map(({ gap }) => gap);
  if (failures.some(({ kind }) => kind === "damage")) {
    return {
      ...about,
      status: "DAMAGED",
      summary: "The evidence no longer bears the verdict out.",
      gaps,
      next: run.proofFile && !run.isProofAlone ? FIX_COMMAND : nextCommand(run, "STALE"),
    };
  }
  if (failures.length === 0)
    return { ...about, ok: true, status, summary: "The evidence is whole, and is about the code as it is now.", gaps };
  const changed = await workingTree?.changedSince(context.tree, context.leftovers);
  const summary = hasMoved ? "The code has changed since it was judged." : "The verdict falls short of the config.";
  const isNewWork = hasMoved && !(await isCommittedOnTrunk(project, workingTree));
  return { ...about, status: "STALE", summary, gaps, changed, next: nextCommand(run, "STALE", isNewWork) };
}

/** There `prove` would find nothing to do. */
async function isCommittedOnTrunk(project: Project, workingTree: WorkingTree | undefined): Promise<boolean> {
  if (readPosition(project).forkPoint !== undefined) return false;
  const uncommitted = await workingTree?.changedSince("HEAD");
  return uncommitted?.every((path) => isInFolders(path, ownFolders(project))) === true;
}

/** Refused work may have come back, or lie outside the diff of a task that was given a base of its own. */
async function unlessRefused(project: Project, verification: RunVerification): Promise<RunVerification> {
  if (!["COMPLETE", "STALE", "NO_RUN"].includes(verification.status) || !existsSync(project.evidenceRoot))
    return verification;
  const { filesIn, refusedWork } = await import("./branch/refused-work.ts");
  const gaps = (await refusedWork(project)).flatMap((work) =>
    filesIn([work]).map((path) => failure("refused", `${path} holds work that run ${work.runId} refused`, path)),
  );
  if (gaps.length === 0) return verification;
  const summary = "Refused work is still here. Mend it or take it out, or keep it unproven with `crucible abandon`.";
  return { ...verification, ok: false, status: "REFUSED", summary, gaps, next: PROVE_COMMAND };
}
