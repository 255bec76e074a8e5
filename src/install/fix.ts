import { existsSync, mkdirSync } from "node:fs";
import { join, relative } from "node:path";
import glob from "fast-glob";
import { INDEX_FILES, PROOF_FOLDER, prepareEvidenceRoot } from "../evidence/folders.ts";
import { indexAll } from "../evidence/indexes.ts";
import { DamagedEvidenceError, NewerFormatError } from "../evidence/journal.ts";
import { listProofIds } from "../evidence/run-ids.ts";
import { mendCurrentRun, mendProof } from "../gate/mending.ts";
import { verify } from "../gate/verify.ts";
import { ACTIVE_SENTINEL, KILL_SWITCH } from "../project/controls.ts";
import type { Project } from "../project/project.ts";
import { writeRaw } from "./files.ts";
import { ALL_HOSTS, hostsInUse } from "./hosts/hosts.ts";
import { hasRules, localRuleFiles, planRules, projectRules } from "./rules.ts";

/** Project-relative paths, and what could not be mended. */
export interface Repairs {
  created: string[];
  /** Where each altered file went. A whole copy stands in for it. */
  movedAside: string[];
  problems: string[];
}

/** Makes whatever is missing or altered and can be worked out from what is left. */
export async function fix(project: Project): Promise<Repairs> {
  const { root, evidenceRoot } = project;
  const has = (path: string): boolean => existsSync(join(root, path));
  const before = new Set(ownPaths(project));
  const movedAside: string[] = [];
  const problems: string[] = [];

  prepareEvidenceRoot(evidenceRoot);
  mkdirSync(join(evidenceRoot, "completion-gate"), { recursive: true });
  // One run that cannot be mended does not keep the others from it.
  const note = (error: unknown): void => {
    if (!(error instanceof DamagedEvidenceError || error instanceof NewerFormatError)) throw error;
    if (!problems.some((problem) => problem.startsWith(error.message))) problems.push(error.message);
  };
  for (const name of listProofIds(project).reverse()) await mendProof(project, name, movedAside).catch(note);
  await mendCurrentRun(project, movedAside.length > 0).catch(note);
  await mendOptingIn(project).catch(note);
  const folders = ownPaths(project).filter((path) => path.endsWith("/") && !path.endsWith(`/${PROOF_FOLDER}/`));
  if (folders.some((folder) => INDEX_FILES.some((name) => !has(folder + name)))) await indexAll(evidenceRoot);
  prepareEvidenceRoot(evidenceRoot);
  return { created: ownPaths(project).filter((path) => !before.has(path)), movedAside, problems };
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
    planRules(file, projectRules(project, file))();
  }
}

function ownPaths({ root, evidenceRoot, config }: Project): string[] {
  const options = { cwd: evidenceRoot, dot: true, onlyFiles: false, markDirectories: true, suppressErrors: true };
  const evidence = ["", ...glob.sync("**", { ...options, followSymbolicLinks: false })];
  const rules = ALL_HOSTS.map((host) => relative(root, host.ruleFileIn(root)));
  const named = [...rules, ACTIVE_SENTINEL, ...evidence.map((path) => `${config.evidenceDir}/${path}`)];
  return named.filter((path) => existsSync(join(root, path))).sort();
}
