import { ArtifactWriter } from "../evidence/artifacts.ts";
import { prepareEvidenceRoot } from "../evidence/folders.ts";
import { indexRun } from "../evidence/indexes.ts";
import { PLACES } from "../evidence/layout.ts";
import { newRunId } from "../evidence/run-ids.ts";
import { findSkills, renderSkills, type SkillSearch } from "../skills/search.ts";
import { UserError } from "../errors.ts";
import type { Project } from "../project/project.ts";
import { MAX_TASK_BYTES } from "../workflows/task/task-text.ts";

export interface SkillRanking extends Omit<SkillSearch, "minimumIsBinding"> {
  /** Whether enough skills match. Outside a run the minimum always binds. */
  ok: boolean;
  evidence: string;
}

/** Ranks the installed skills for a task and stores the ranking, without starting a run. */
export async function rankAlone(project: Project, task: string): Promise<SkillRanking> {
  if (task.trim() === "" || Buffer.byteLength(task) > MAX_TASK_BYTES) {
    throw new UserError('Give a task of at most 100 KB: crucible skill-enrichment "Add a /healthz endpoint"');
  }
  const search = await findSkills(task, project.root, project.config.skills.minCandidates);
  prepareEvidenceRoot(project.evidenceRoot);
  const id = newRunId(project, "skills");
  const evidence = await new ArtifactWriter({ id, project, artifacts: new Map() }).write(
    PLACES.skills,
    renderSkills(search, project.root),
  );
  await indexRun(project.evidenceRoot, id);
  const { candidates, scanned, skipped, settings } = search;
  return { ok: candidates.length >= settings.minCandidates, candidates, scanned, skipped, settings, evidence };
}
