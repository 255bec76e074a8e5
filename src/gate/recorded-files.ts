import { failure, type Gap } from "../../machines/forge/records.ts";
import { isLeftOut, readArtifact } from "../evidence/artifacts.ts";
import { ifWhole } from "../evidence/current-run.ts";
import { unlessDamaged } from "../evidence/journal.ts";
import { readRecord } from "../evidence/record.ts";
import type { RunState } from "../evidence/run.ts";
import { runOfArtifact } from "../evidence/run-ids.ts";
import { parseCitation } from "./citations.ts";

/** Every recorded file is still there, byte for byte. */
export function artifactGaps(run: RunState): Gap[] {
  return [...run.artifacts.keys()].flatMap((path): Gap[] => {
    const content = wasNeverHere(run, path) ? undefined : unlessDamaged(() => readArtifact(run, path));
    return content instanceof Error ? [failure("artifact", content.message, path)] : [];
  });
}

/** A proof of format 2 kept some files only as a hash. A note stands in for those, and for no other. */
function wasNeverHere(run: RunState, path: string): boolean {
  if (!isLeftOut(run, path)) return false;
  const owner = runOfArtifact(run.project, path);
  const proof = run.proof ?? (owner === undefined ? undefined : ifWhole(() => readRecord(run.project, owner))?.proof);
  return proof !== undefined && !proof.files.has(path);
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
