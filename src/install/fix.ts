import { existsSync, mkdirSync } from "node:fs";
import { join } from "node:path";
import glob from "fast-glob";
import { ACTIVE_SENTINEL, KILL_SWITCH } from "../project/controls.ts";
import { currentRun } from "../evidence/current-run.ts";
import { INDEX_FILES, prepareEvidenceRoot } from "../evidence/folders.ts";
import { indexAll } from "../evidence/indexes.ts";
import { PLACES } from "../evidence/layout.ts";
import { publishViews } from "../gate/shared-views.ts";
import { verifyRun } from "../gate/verify.ts";
import type { Project } from "../project/project.ts";
import { writeRaw } from "./files.ts";
import { globalRuleFile, localRuleFile, planRules, projectRules } from "./rules.ts";

/** Makes whatever is missing and can be worked out from what is left. Returns the project-relative paths it made. */
export async function fix(project: Project): Promise<string[]> {
  const { root, evidenceRoot } = project;
  const has = (path: string): boolean => existsSync(join(root, path));
  const rules = localRuleFile(root);
  const run = currentRun(project);
  const before = new Set(ownPaths(project));

  prepareEvidenceRoot(evidenceRoot);
  mkdirSync(join(evidenceRoot, "completion-gate"), { recursive: true });
  // Either of the two shows that the project opted in.
  if (rules.blocks.length > 0 && !has(ACTIVE_SENTINEL) && !has(KILL_SWITCH)) writeRaw(join(root, ACTIVE_SENTINEL), "");
  if (rules.text === undefined && has(ACTIVE_SENTINEL) && globalRuleFile().blocks.length === 0) {
    planRules(rules, projectRules(project, rules), false)();
  }
  if (run && !existsSync(join(evidenceRoot, ...PLACES.report))) await publishViews(project, run, await verifyRun(run));
  const folders = ownPaths(project).filter((path) => path.endsWith("/"));
  if (folders.some((folder) => INDEX_FILES.some((name) => !has(folder + name)))) await indexAll(evidenceRoot);
  return ownPaths(project).filter((path) => !before.has(path));
}

function ownPaths({ root, evidenceRoot, config }: Project): string[] {
  const options = { cwd: evidenceRoot, dot: true, onlyFiles: false, markDirectories: true, suppressErrors: true };
  const evidence = ["", ...glob.sync("**", { ...options, followSymbolicLinks: false })];
  const named = ["CLAUDE.md", ACTIVE_SENTINEL, ...evidence.map((path) => `${config.evidenceDir}/${path}`)];
  return named.filter((path) => existsSync(join(root, path))).sort();
}
