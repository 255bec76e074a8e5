import { existsSync, mkdirSync, renameSync } from "node:fs";
import { join, relative } from "node:path";
import glob from "fast-glob";
import { openAttempt } from "../evidence/attempts.ts";
import { currentRun } from "../evidence/current-run.ts";
import { INDEX_FILES, PROOF_FOLDER, prepareEvidenceRoot, prepareProofFolder } from "../evidence/folders.ts";
import { indexAll } from "../evidence/indexes.ts";
import { DamagedEvidenceError, NewerFormatError, unlessDamaged } from "../evidence/journal.ts";
import { PLACES } from "../evidence/layout.ts";
import { readProof } from "../evidence/proof/proof-file.ts";
import { moveAside, unpack } from "../evidence/proof/unpack.ts";
import { hasLocalFolder, listProofIds, proofPath } from "../evidence/run-ids.ts";
import { lacksProof } from "../gate/recorded-files.ts";
import { publishViews } from "../gate/shared-views.ts";
import { verify, verifyRun } from "../gate/verify.ts";
import { GitError } from "../git/git.ts";
import { ACTIVE_SENTINEL, KILL_SWITCH } from "../project/controls.ts";
import type { Project } from "../project/project.ts";
import { writeRaw } from "./files.ts";
import { ALL_HOSTS, hostsInUse } from "./hosts/hosts.ts";
import { hasRules, localRuleFiles, planRules, projectRules } from "./rules.ts";

/** Project-relative paths, and what could not be mended. */
export interface Repairs {
  created: string[];
  /** Where each altered file went. What it should be is back in its place. */
  movedAside: string[];
  problems: string[];
}

/** Makes whatever is missing or altered and can be worked out from what is left. */
export async function fix(project: Project): Promise<Repairs> {
  const { root, evidenceRoot } = project;
  const has = (path: string): boolean => existsSync(join(root, path));
  const before = new Set(ownPaths(project));
  const repairs: Repairs = { created: [], movedAside: [], problems: [] };

  prepareEvidenceRoot(evidenceRoot);
  mkdirSync(join(evidenceRoot, "completion-gate"), { recursive: true });
  if (listProofIds(project).length > 0) prepareProofFolder(evidenceRoot);
  for (const id of listProofIds(project).reverse()) await noting(repairs, () => mendRun(project, id, repairs));
  await noting(repairs, () => mendCurrentRun(project, repairs.movedAside.length > 0));
  await noting(repairs, () => mendOptingIn(project));
  const folders = ownPaths(project).filter((path) => path.endsWith("/") && !path.endsWith(`/${PROOF_FOLDER}/`));
  if (folders.some((folder) => INDEX_FILES.some((name) => !has(folder + name)))) await indexAll(evidenceRoot);
  prepareEvidenceRoot(evidenceRoot);
  return { ...repairs, created: ownPaths(project).filter((path) => !before.has(path)) };
}

/** The rules and the sentinel each show that the project opted in, so either brings the other back. */
async function mendOptingIn(project: Project): Promise<void> {
  const { root } = project;
  const isActive = existsSync(join(root, ACTIVE_SENTINEL));
  if (ALL_HOSTS.some((host) => hasRules(host, root))) {
    if (!isActive && !existsSync(join(root, KILL_SWITCH))) writeRaw(join(root, ACTIVE_SENTINEL), "");
    return;
  }
  // If the verdict still holds, the tree that it judged had no rules file either. Adding one would make it stale.
  if (!isActive || (await verify(project)).ok) return;
  for (const file of localRuleFiles(root, hostsInUse(root))) {
    if (file.text !== undefined || hasRules(file.host, file.host.userFolder())) continue;
    planRules(file, projectRules(project, file), false)();
  }
}

/** A whole proof decides what the local folders hold. An altered one is written again from them. */
async function mendRun(project: Project, id: string, { movedAside }: Repairs): Promise<void> {
  const proof = unlessDamaged(() => readProof(project, id));
  if (!(proof instanceof DamagedEvidenceError)) {
    if (proof) movedAside.push(...unpack(project, proof));
    return;
  }
  const path = relative(project.root, proofPath(project, id));
  if (!hasLocalFolder(project, id)) throw beyondRepair(proof, proof.message, path);
  const aside = moveAside(project, path);
  try {
    const run = openAttempt(project, id);
    if (!lacksProof(run)) throw proof;
    await run.restoreProof();
    movedAside.push(aside);
  } catch (error) {
    renameSync(join(project.root, aside), join(project.root, path));
    throw beyondRepair(error, proof.message, path);
  }
}

async function mendCurrentRun(project: Project, wasMended: boolean): Promise<void> {
  const run = currentRun(project);
  if (!run) return;
  const hadNoProof = lacksProof(run);
  if (hadNoProof) {
    await run.restoreProof().catch((error: unknown) => {
      throw beyondRepair(
        error,
        `The proof file of run ${run.id} is missing.`,
        relative(project.root, proofPath(project, run.id)),
      );
    });
  }
  if (wasMended || hadNoProof || !existsSync(join(project.evidenceRoot, ...PLACES.report))) {
    await publishViews(project, run, await verifyRun(run));
  }
}

/** Writing a proof again takes whole local folders, and the kept trees of the checkout that made it. */
function beyondRepair(cause: unknown, problem: string, path: string): unknown {
  if (!(cause instanceof DamagedEvidenceError || cause instanceof GitError)) return cause;
  return new DamagedEvidenceError(`${problem} Restore ${path} from git, or prove the work again.`);
}

/** One run that cannot be mended does not keep the others from it. */
async function noting({ problems }: Repairs, mend: () => Promise<void>): Promise<void> {
  try {
    await mend();
  } catch (error) {
    if (!(error instanceof DamagedEvidenceError || error instanceof NewerFormatError)) throw error;
    if (!problems.some((problem) => problem.startsWith(error.message))) problems.push(error.message);
  }
}

function ownPaths({ root, evidenceRoot, config }: Project): string[] {
  const options = { cwd: evidenceRoot, dot: true, onlyFiles: false, markDirectories: true, suppressErrors: true };
  const evidence = ["", ...glob.sync("**", { ...options, followSymbolicLinks: false })];
  const rules = ALL_HOSTS.map((host) => relative(root, host.ruleFileIn(root)));
  const named = [...rules, ACTIVE_SENTINEL, ...evidence.map((path) => `${config.evidenceDir}/${path}`)];
  return named.filter((path) => existsSync(join(root, path))).sort();
}
