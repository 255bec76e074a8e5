// The verdict on a pull request: what its proofs cover, a proof of the rest, and every check on this very code.
import { join } from "node:path";
import * as z from "zod";
import type { ForgeOptions } from "../../../machines/forge/records.ts";
import { BUILTIN } from "../../../machines/schemas/roles.ts";
import { callAgent } from "../../agents/call.ts";
import { standingAgainst } from "../../gate/branch/standing.ts";
import { verifyBranch } from "../../gate/branch/verify-branch.ts";
import { runFacts } from "../../gate/facts.ts";
import type { Verification } from "../../gate/verify.ts";
import { sha256 } from "../../hash.ts";
import { CI_WORKFLOW } from "../../project/ci-files.ts";
import { whileHolding } from "../../project/holder.ts";
import { readRecord, writeRecord } from "../../project/private-records.ts";
import { present } from "../../text/phrases.ts";
import { backendFor } from "../../workflows/cast.ts";
import { replayBranch } from "../../workflows/checking/replay.ts";
import type { StandalonePass } from "../../workflows/checking/standalone-pass.ts";
import type { Host } from "../../workflows/host.ts";
import { taskFromCommits } from "../../workflows/task/task-text.ts";
import type { TaskOutcome } from "../../workflows/task/start.ts";
import { proveWork } from "../../workflows/task/prove-work.ts";
import type { Setting } from "./base-settings.ts";
import { afterFailedReplay, afterRun, ofCoverage, withoutAgent } from "./remedies.ts";

/** Crucible's own files, and those in which `setup` writes its rules or keeps another tool away from the evidence. */
const WRITTEN_BY_SETUP =
  /^(?:\.crucible\/.*|(?:\.claude\/)?CLAUDE\.md|AGENTS(?:\.override)?\.md|GEMINI\.md|\.prettierignore|\.markdownlintignore|\.pre-commit-config\.yaml)$/;
const PARTLY_PROVED = "Earlier pushes of this work are proved already. The diff holds only what has changed since.";
/** A run that goes on from a committed one must not take over who filled its roles: that is a shell line of the branch's. */
const OPTIONS: ForgeOptions = {
  consented: true,
  agent: undefined,
  hostAgent: undefined,
  exec: undefined,
  planFile: undefined,
  quick: undefined,
};

export interface Judgement {
  verification: Verification;
  /** What this job ran outside a proof. */
  replay?: StandalonePass;
}

export async function judgePullRequest(setting: Setting, host: Host): Promise<Judgement> {
  const { project, codePaths, isAdopting, isInQueue } = setting;
  const { commit } = project.target;
  const isSetup = isAdopting && codePaths.every((path) => path === CI_WORKFLOW || WRITTEN_BY_SETUP.test(path));
  const exemption =
    (isInQueue && "A merge queue runs the checks alone. Each pull request's own check saw to its proof.") ||
    (isSetup && "This only sets Crucible up, so it needs the project's checks and no proof.") ||
    (codePaths.length === 0 && "No code has changed, so there is nothing to prove.");
  if (exemption) return replaying(setting, { ok: true, status: "COMPLETE", summary: exemption, gaps: [] }, host);

  const before = (await verifyBranch(project, commit)).verification;
  if (project.config.commitProofs && (before.ok || before.status === "DAMAGED")) {
    return replaying(setting, ofCoverage(before, setting), host);
  }
  const began = new Date().toISOString();
  const { outcome, noAgent } = await proveRest(setting, before.tasks.length > 0, host);
  if (noAgent && !before.ok) return replaying(setting, withoutAgent(before, setting, noAgent), host);
  const run = outcome?.run;
  if (run?.status === "REFUSED") return { verification: afterRun(run) };
  // If it was one of the project's checks that halted the run, this shows what it printed.
  if (run && run.status !== "COMPLETE") return replaying(setting, afterRun(run), host);
  const { verification, standing } = await verifyBranch(project, commit);
  const after = ofCoverage(verification, setting);
  const ranEverything = run && runFacts(run).report.at > began && standing.proofs.length === 1;
  return ranEverything ? { verification: after } : replaying(setting, after, host);
}

async function replaying(setting: Setting, verification: Verification, { signal }: Host): Promise<Judgement> {
  const { project } = setting;
  const standing = await standingAgainst(project, project.target.commit);
  const replay = await replayBranch(project, standing, signal);
  return { replay, verification: replay.ok ? verification : afterFailedReplay(verification, replay, setting) };
}

/** `noAgent` says why none could be asked. */
type Attempt = { outcome?: TaskOutcome; noAgent?: string };

async function proveRest({ project, description }: Setting, isPartlyProved: boolean, host: Host): Promise<Attempt> {
  if (backendFor(project.config, {}, "prover") === BUILTIN) return { noAgent: "The config names no agent." };
  let noAgent: string | undefined;
  const delegate: Host["delegate"] = {
    fills: () => true,
    async answer(request) {
      const answer = await callAgent(request);
      if (!answer.ok && ["auth", "missing"].includes(answer.failure.kind)) noAgent = answer.failure.message;
      return answer;
    },
  };
  const record = join(project.stateRoot, "judged-description.json");
  const hasSpoken = (readRecord(record, z.string()) ?? sha256(description)) !== sha256(description);
  const stated = await taskFromCommits(project, project.target.commit, description);
  const task = present(stated, isPartlyProved && PARTLY_PROVED).join("\n\n");
  const request = { task, hasSpoken, isAutomatic: true, options: OPTIONS };
  const outcome = await whileHolding(project, "ci", () => proveWork(project, request, { ...host, delegate }));
  if (outcome?.run.finished) writeRecord(record, sha256(description));
  return { outcome, noAgent: outcome?.run.finished ? undefined : noAgent };
}
