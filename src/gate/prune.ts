import { existsSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { openAttempt } from "../evidence/attempts.ts";
import { ifWhole } from "../evidence/current-run.ts";
import { indexAll } from "../evidence/indexes.ts";
import { artifactsOf, type Line, parseJournal } from "../evidence/journal.ts";
import { pruneState } from "../evidence/private-state.ts";
import {
  hasLocalFolder,
  isRunId,
  JOURNAL,
  listProofIds,
  listRunIds,
  localFolders,
  runFolder,
  runOfArtifact,
} from "../evidence/run-ids.ts";
import type { Project } from "../project/project.ts";
import { artifactGaps } from "./recorded-files.ts";

export interface Pruned {
  /** The runs whose local folders were removed. */
  removed: string[];
  /** Those that were left because they differ from their proof. */
  damaged: string[];
  /** What the kept trees that nothing needs took. */
  freedBytes: number;
}

/** Removes the local folders of each run that a whole proof holds, and then the private state that nothing needs. */
export async function prune(project: Project): Promise<Pruned> {
  const began = Date.now();
  const held = new Set<string>();
  const damaged: string[] = [];
  for (const id of listProofIds(project).filter((one) => hasLocalFolder(project, one))) {
    const run = ifWhole(() => openAttempt(project, id));
    if (!run?.proof || artifactGaps(run).length > 0) {
      damaged.push(id);
      continue;
    }
    const { inherited, settings } = run.context;
    const autopilot = settings.options.autopilot?.id ?? [];
    for (const one of [id, inherited.history.map(({ runId }) => runId), autopilot].flat().filter(isRunId))
      held.add(one);
  }

  // Newest first, since a run that stays keeps the earlier ones whose files it relies on.
  const listed = new Set(listRunIds(project));
  const removed: string[] = [];
  for (const id of [...new Set([...listed, ...held])].sort().reverse()) {
    const lines = localLines(project, id);
    // Runs of an earlier format are committed as folders.
    if (held.has(id) && !damaged.includes(id) && lines[0]?.v !== 1) {
      const folders = localFolders(project, id);
      for (const folder of folders) rmSync(folder, { recursive: true, force: true });
      if (folders.length > 0) removed.push(id);
    } else for (const path of artifactsOf(lines).keys()) held.delete(runOfArtifact(project, path) ?? "");
  }
  if (removed.length > 0) await indexAll(project.evidenceRoot);
  return { removed, damaged, freedBytes: await pruneState(project, began) };
}

function localLines(project: Project, id: string): Line[] {
  const path = join(runFolder(project, id), JOURNAL);
  const journal = existsSync(path) ? ifWhole(() => parseJournal(id, readFileSync(path, "utf8"))) : undefined;
  return journal?.lines ?? [];
}
