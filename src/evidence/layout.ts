import type { Panel } from "../../machines/schemas/verdict.ts";
import type { Project } from "../project/project.ts";
import type { EvidenceFolder } from "./folders.ts";

/** Where a forge run keeps each artifact: the evidence folder, and the name inside the run's own folder there. */
export const PLACES = {
  task: ["prd", "task.txt"],
  requirements: ["prd", "PRD.md"],
  inventory: ["codebase-analysis", "inventory.md"],
  analysis: ["codebase-analysis", "analysis.md"],
  architecture: ["architecture", "ARCHITECTURE.md"],
  research: ["documentation-research", "SUMMARY.md"],
  skills: ["skill-enrichment", "skills.md"],
  plan: ["oracle-plan-reviews", "plan.md"],
  /** The whole diff from the base tree, less the files that `changes` lists as left out. */
  diff: ["validation-artifacts", "diff.patch"],
  /** Every changed file, what the diff leaves out, hidden files, test edits and what merges brought. */
  changes: ["validation-artifacts", "changes.md"],
  /** Only in an attempt that follows one whose tree was different. */
  sinceLastAttempt: ["validation-artifacts", "since-last-attempt.patch"],
  validator: ["validation-artifacts", "validator.md"],
  /** Beside the journal, because seats may not read there. */
  executionLog: ["runs", "execution-log.txt"],
  report: ["completion-gate", "report.json"],
  refusal: ["completion-gate", "REFUSAL.md"],
} as const satisfies Record<string, Place>;

export type Place = readonly [folder: EvidenceFolder, name: string];

const PANEL_PLACES: Record<Panel, Place> = {
  plan: ["oracle-plan-reviews", ""],
  appeal: ["validation-artifacts", "appeal/"],
  consensus: ["reviewer-consensus", ""],
  quorum: ["final-oracle-evidence-audit", ""],
  judge: ["final-oracle-evidence-audit", ""],
};

export function panelPlace(panel: Panel, name: string): Place {
  const [folder, prefix] = PANEL_PLACES[panel];
  return [folder, prefix + name];
}

/** The project-relative path, which is how journals and citations name an artifact. */
export function artifactPath(project: Project, runId: string, [folder, name]: Place): string {
  return `${project.config.evidenceDir}/${folder}/${runId}/${name}`;
}

/** Globs for what no seat may read: open panels' verdicts, and the executor's account of its work. */
export function hiddenFromSeats(project: Project): string[] {
  const folders = ["runs", "proofs", "robust-trials", "session-*"];
  return [...folders.map((folder) => `${project.config.evidenceDir}/${folder}/**`), ".crucible/state/**"];
}
