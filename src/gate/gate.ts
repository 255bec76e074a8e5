import { requiredAssurance } from "../../machines/assurance.ts";
import { assuranceOfRun, finalPanels, unmetConditions } from "../../machines/forge/conditions.ts";
import type { Gap } from "../../machines/forge/records.ts";
import { meetsAssurance } from "../../machines/schemas/roles.ts";
import { dissents } from "../../machines/tallies.ts";
import { readArtifact } from "../evidence/artifacts.ts";
import type { ForgeState } from "../evidence/current-run.ts";
import { DamagedEvidenceError } from "../evidence/journal.ts";
import type { RunState } from "../evidence/run.ts";
import { parseCitation, resolveCitation } from "./citations.ts";
import { citationsOf, citesOwnArtifact } from "./votes.ts";

/**
 * All that stands between a run and COMPLETE, apart from the fingerprint. The journal's chain was checked when the run
 * was opened. It reads no view and runs nothing.
 */
export function gateGaps(run: ForgeState): Gap[] {
  return [...journalGaps(run), ...artifactGaps(run), ...citationGaps(run), ...assuranceGaps(run)];
}

/** The baseline, the diff, the criteria, the probes and the tallies, as the journal has them. */
function journalGaps({ context }: ForgeState): Gap[] {
  return unmetConditions(context).map((reason) => ({ id: "journal", status: "FAIL", citation: "", reason }));
}

/** Every recorded file is still there, byte for byte. */
export function artifactGaps(run: RunState): Gap[] {
  return [...run.artifacts.keys()].flatMap((path): Gap[] => {
    try {
      readArtifact(run, path);
      return [];
    } catch (error) {
      if (!(error instanceof DamagedEvidenceError)) throw error;
      return [{ id: "artifact", status: "FAIL", citation: path, reason: error.message }];
    }
  });
}

/** Each final approval rests on this run's evidence. Citations of code were resolved when the verdict arrived. */
function citationGaps(run: ForgeState): Gap[] {
  return finalPanels(run.context).flatMap((panel) =>
    (run.context.votes[panel] ?? []).flatMap((vote) => {
      const problems = citationsOf(vote)
        .filter((citation) => run.artifacts.has(parseCitation(citation).path))
        .map((citation) => resolveCitation(run.project.root, citation))
        .flatMap((resolution) => (resolution.ok ? [] : [resolution.problem]));
      if (!dissents(panel, vote) && !citesOwnArtifact(run, vote))
        problems.push("the approval cites no artifact of this run");
      return problems.map((reason): Gap => ({ id: vote.role, status: "FAIL", citation: "", reason }));
    }),
  );
}

/** The project's minimum as it is now, which may be above what it was when the run began. */
function assuranceGaps({ context, project }: ForgeState): Gap[] {
  const [actual, minimum] = [assuranceOfRun(context), requiredAssurance(project.config, context.scan?.size)];
  if (meetsAssurance(actual, minimum)) return [];
  const reason = `the run's assurance is ${actual}, and the project requires ${minimum}`;
  return [{ id: "assurance", status: "FAIL", citation: "", reason }];
}
