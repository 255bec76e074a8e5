import type { Gap } from "../../machines/forge/records.ts";
import { presentTree } from "../workflows/forge/present-tree.ts";
import type { ForgeState } from "../evidence/current-run.ts";
import { artifactGaps } from "../gate/recorded-files.ts";
import { type Verification, verify } from "../gate/verify.ts";
import type { Project } from "../project/project.ts";

/** What `verify` says of a run, and what has become of its code and files whatever its verdict was. */
export interface Standing extends Verification {
  /** Whether the code is still what was judged. Absent until the run has judged any. */
  fresh?: boolean;
  /** Recorded files that are missing or were changed. */
  altered: Gap[];
}

/** Of the named forge run, or else the current one. There is no `run` when none exists or its journal is damaged. */
export async function standingOf(project: Project, runId?: string): Promise<{ standing: Standing; run?: ForgeState }> {
  const { run, ...verification } = await verify(project, runId);
  if (!run) return { standing: { ...verification, altered: [] } };
  const isComplete = run.status === "COMPLETE";
  const altered = isComplete ? verification.gaps.filter(({ id }) => id === "artifact") : artifactGaps(run);
  if (verification.ok) return { run, standing: { ...verification, altered, fresh: true } };
  if (!run.context.scan) return { run, standing: { ...verification, altered } };
  const known = verification.changed;
  if (known) return { run, standing: { ...verification, altered, fresh: known.length === 0 } };
  const { tree, changed } = await presentTree(run);
  return { run, standing: { ...verification, altered, fresh: tree === run.context.tree, changed } };
}
