import { existsSync } from "node:fs";
import { relative, resolve } from "node:path";
import type { StructuredPatch } from "diff";
import type { Gap } from "../../../machines/forge/records.ts";
import type { Config } from "../../../machines/schemas/config.ts";
import { openAttempt } from "../../evidence/attempts.ts";
import { runIdsIn } from "../../evidence/committed-runs.ts";
import { type ForgeState, ifWhole } from "../../evidence/current-run.ts";
import { isFormat1 } from "../../evidence/journal-start.ts";
import { DamagedEvidenceError } from "../../evidence/journal.ts";
import { isFromAnotherProject, type ProofSummary, proofSummary } from "../../evidence/proof/summary.ts";
import { isAttempt, listRunIds, proofPath } from "../../evidence/run-ids.ts";
import { toText } from "../../git/git.ts";
import { isNested } from "../../git/nested-changes.ts";
import { type FilePatch, filePatches } from "../../git/patch-rows.ts";
import { versionsIn } from "../../git/file-versions.ts";
import { withPrivateIndex } from "../../git/private-index.ts";
import { renamedTo } from "../../git/renames.ts";
import { rawPathOf, type TreeChange } from "../../git/tree-changes.ts";
import { testArtifactKind } from "../../guard/testing/test-paths.ts";
import { configsAt } from "../../project/committed-config.ts";
import type { Project } from "../../project/project.ts";
import { gateFailures } from "../gate.ts";
import { type Link, rawHunks } from "./chain.ts";
import { format1Links } from "./format-1-links.ts";

export interface BranchProof {
  run: ForgeState;
  /** What it did to each file, by raw path. */
  links: Map<string, Link>;
}

/** A proof that covers nothing. One that cannot be opened has no run. */
export interface RejectedProof {
  runId: string;
  run?: ForgeState;
  status: "DAMAGED" | "STALE";
  gaps: Gap[];
}

interface ProofFilter {
  /** Runs up to this one are left out. */
  after?: string;
  /** The configs that each proof must satisfy. They are read only if there is a proof. */
  configs?: () => Promise<Config[]>;
}

/** A task goes by the id of its first attempt. */
export function taskIdOf({ id, context }: ForgeState): string {
  return context.inherited.history[0]?.runId ?? id;
}

/** The task's attempts up to this one. */
export function attemptIdsOf({ id, context }: ForgeState): string[] {
  return [...context.inherited.history.map(({ runId }) => runId), id];
}

/** The proofs in the working folder that `commit` does not hold, oldest first. */
export function proofIdsSince(project: Project, commit: string | null): string[] {
  const earlier = commit === null ? new Set() : runIdsIn(project, commit);
  return listRunIds(project)
    .filter((id) => isAttempt(id) && !earlier.has(id) && isProof(project, id))
    .reverse();
}

/** A completed run of format 1 counts as one. */
export function isProof(project: Project, id: string): boolean {
  if (existsSync(proofPath(project, id))) return true;
  return isFormat1(project, id) && ifWhole(() => openAttempt(project, id))?.status === "COMPLETE";
}

/** The proofs that `commit` does not hold, with their files under the names that those have in it. */
export async function proofsSince(
  project: Project,
  commit: string | null,
  { after = "", configs = () => configsSince(project, commit) }: ProofFilter = {},
): Promise<{ proofs: BranchProof[]; rejected: RejectedProof[] }> {
  const ids = proofIdsSince(project, commit).filter((id) => id > after);
  if (ids.length === 0) return { proofs: [], rejected: [] };
  const found = await readProofs(project, ids, await configs());
  if (commit === null) return found;
  const versionOf = await withPrivateIndex(project, {}, (index) => versionsIn(index, commit));
  for (const { run, links } of found.proofs) {
    const since = run.context.base.commit;
    if (since === null || since === commit) continue;
    const missing = [...links].filter(([path, { before }]) => before && !versionOf(path));
    for (const [path, link] of missing) {
      const renamed = await renamedTo(project, path, since, commit);
      if (renamed === undefined || links.has(renamed)) continue;
      links.delete(path);
      links.set(renamed, link);
    }
  }
  return found;
}

/** Opens these proofs, and puts each to the gate under every one of the configs. */
export async function readProofs(
  project: Project,
  ids: string[],
  configs: Config[],
): Promise<{ proofs: BranchProof[]; rejected: RejectedProof[] }> {
  const proofs: BranchProof[] = [];
  const rejected: RejectedProof[] = [];
  const damaged = (runId: string, reason: string): RejectedProof => ({
    runId,
    status: "DAMAGED",
    gaps: [{ id: "proof", status: "FAIL", citation: "", reason }],
  });
  // Finding the root walks all of the history, and a branch's proofs nearly always share one.
  const byRoot = new Map<string | null, Promise<boolean>>();
  const isForeign = (summary: ProofSummary): Promise<boolean> => {
    const answer = byRoot.get(summary.rootCommit) ?? isFromAnotherProject(project, summary);
    byRoot.set(summary.rootCommit, answer);
    return answer;
  };
  for (const runId of ids) {
    try {
      const summary = isFormat1(project, runId) ? undefined : proofSummary(project, runId);
      const run = summary?.run ?? openAttempt(project, runId);
      const failures = gateFailures(run, { configs });
      if (failures.some(({ kind }) => kind === "damage")) {
        rejected.push({ runId, run, status: "DAMAGED", gaps: failures.map(({ gap }) => gap) });
      } else if (summary && (await isForeign(summary))) {
        rejected.push(damaged(runId, `The proof of run ${runId} was made in another repository.`));
      } else {
        const proof = { run, links: summary ? linksOf(summary) : await format1Links(run) };
        const gaps = [...failures.map(({ gap }) => gap), ...testsPolicyGaps(proof, configs)];
        if (gaps.length > 0) rejected.push({ runId, run, status: "STALE", gaps });
        else proofs.push(proof);
      }
    } catch (error) {
      if (!(error instanceof DamagedEvidenceError)) throw error;
      rejected.push(damaged(runId, error.message));
    }
  }
  return { proofs, rejected };
}

/** The configs that the work since `commit` must satisfy: that commit's, and the present one. */
export async function configsSince(project: Project, commit: string | null): Promise<Config[]> {
  return [...(await configsAt(project, commit === null ? [] : [commit])), project.config];
}

export function linksTo(path: string, proofs: BranchProof[]): Link[] {
  return proofs.flatMap(({ links }) => links.get(path) ?? []);
}

/** A proof made under `tests: allow` has not been asked whether its tests may be there. */
function testsPolicyGaps({ run, links }: BranchProof, configs: Config[]): Gap[] {
  const strict = configs.find(({ tests }) => tests !== "allow");
  if (!strict || run.context.settings.config.tests !== "allow") return [];
  return [...links]
    .flatMap(([path, { after }]) => (after ? toText(path) : []))
    .filter((path) => testArtifactKind(path))
    .map((path) => ({
      id: "tests",
      status: "FAIL",
      citation: path,
      reason: `it was proved under "tests": "allow", and the project's policy is "${strict.tests}"`,
    }));
}

function linksOf({ run, runId, changes, patch }: ProofSummary): Map<string, Link> {
  let files: Map<string, FilePatch> | undefined;
  const hunksOf = (path: string): StructuredPatch["hunks"] => {
    files ??= new Map(filePatches(patch).map((file) => [file.path, file]));
    const file = files.get(path);
    return file ? rawHunks(file) : [];
  };
  return new Map(
    ownChanges(run, changes).map((change) => {
      const { path, before, after } = change;
      return [rawPathOf(change), { runId, before, after, hunks: () => hunksOf(path) }];
    }),
  );
}

/**
 * A merge during the task brings files that its proof lists, but that no rule was applied to and that did not count towards
 * its size. The proof does not cover those.
 */
function ownChanges({ project, context }: ForgeState, changes: TreeChange[]): TreeChange[] {
  const measured = context.scan?.size?.paths ?? [];
  const { planFile } = context.settings.options;
  const own = new Set([...measured, planFile && relative(project.root, resolve(project.root, planFile))]);
  return changes.filter(
    (change) =>
      own.has(change.path) || (isNested(change) && measured.some((path) => path.startsWith(`${change.path}/`))),
  );
}
