import type { Gap } from "../../machines/forge/records.ts";
import { isLeftOut, readArtifact } from "../evidence/artifacts.ts";
import { FORMAT_VERSION, unlessDamaged } from "../evidence/journal.ts";
import type { RunState } from "../evidence/run.ts";
import { isAttempt } from "../evidence/run-ids.ts";
import { parseCitation } from "./citations.ts";

/** Every recorded file is still there, byte for byte, and a completed task has its proof file. */
export function artifactGaps(run: RunState): Gap[] {
  const gaps = [...run.artifacts.keys()].flatMap((path): Gap[] => {
    // A note cannot stand in for a file that the proof does keep.
    const content =
      isLeftOut(run, path) && !run.proof?.files.has(path) ? undefined : unlessDamaged(() => readArtifact(run, path));
    return content instanceof Error
      ? [{ id: "artifact", status: "FAIL", citation: path, reason: content.message }]
      : [];
  });
  if (!lacksProof(run)) return gaps;
  const citation = `${run.project.config.evidenceDir}/proofs/${run.id}.proof`;
  return [...gaps, { id: "artifact", status: "FAIL", citation, reason: `${citation} is missing.` }];
}

/** True of a run whose proof was deleted or stashed, or is on another branch: its local folders stay across checkouts. */
export function lacksProof({ id, format, status, proof }: RunState): boolean {
  return isAttempt(id) && format === FORMAT_VERSION && status === "COMPLETE" && !proof;
}

/** Why a citation of one of the run's recorded files does not hold. Damage to the file is `artifactGaps`' to report. */
export function recordedCitationProblem(run: RunState, text: string): string | undefined {
  const { path, lines = { from: 1, to: 1 } } = parseCitation(text);
  const content = run.artifacts.has(path) ? unlessDamaged(() => readArtifact(run, path)) : undefined;
  if (content === undefined || content instanceof Error) return undefined;
  const lineCount = content.toString("latin1").replace(/\n$/, "").split("\n").length;
  const holds = content.length > 0 && lines.from >= 1 && lines.from <= lines.to && lines.to <= lineCount;
  return holds ? undefined : `the citation ${JSON.stringify(text.slice(0, 300))} names no line of that file`;
}
