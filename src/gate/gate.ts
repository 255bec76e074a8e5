import { unmetConditions } from "../../machines/forge/conditions.ts";
import { assuranceShortfall, finalPanels } from "../../machines/forge/final-seats.ts";
import type { Gap } from "../../machines/forge/records.ts";
import type { Config } from "../../machines/schemas/config.ts";
import { dissents } from "../../machines/tallies.ts";
import type { ForgeState } from "../evidence/current-run.ts";
import { artifactGaps, recordedCitationProblem } from "./recorded-files.ts";
import { citationsOf, citesOwnArtifact } from "./votes.ts";

/** What a run is held to. */
export interface Standard {
  /** The fingerprint of the code now. Without it, the run is judged apart from any checkout. */
  tree?: string;
  /** It must satisfy each. By default the project's config as it is now. */
  configs?: Config[];
}

/** `damage` is a fault in the evidence. `outdated` is a sound verdict that the code or the config has left behind. */
const CHECKS = [
  { code: "journal", kind: "damage", gapsOf: journalGaps },
  { code: "artifact", kind: "damage", gapsOf: artifactGaps },
  { code: "citation", kind: "damage", gapsOf: citationGaps },
  { code: "assurance", kind: "outdated", gapsOf: assuranceGaps },
  { code: "fingerprint", kind: "outdated", gapsOf: fingerprintGaps },
] as const;

export type GateFailure = Pick<(typeof CHECKS)[number], "code" | "kind"> & { gap: Gap };

/** All that stands between a run and COMPLETE. Its journal's chain was checked when it was opened. This runs nothing. */
export function gateFailures(run: ForgeState, standard: Standard = {}): GateFailure[] {
  return CHECKS.flatMap(({ code, kind, gapsOf }) => gapsOf(run, standard).map((gap) => ({ code, kind, gap })));
}

export function gateGaps(run: ForgeState, standard: Standard = {}): Gap[] {
  return gateFailures(run, standard).map(({ gap }) => gap);
}

/** The baseline, the diff, the criteria, the probes and the tallies, as the journal has them. */
function journalGaps({ context }: ForgeState): Gap[] {
  return unmetConditions(context).map((reason) => ({ id: "journal", status: "FAIL", citation: "", reason }));
}

/** Each final approval rests on this run's evidence. Citations of code were resolved when the verdict arrived. */
function citationGaps(run: ForgeState): Gap[] {
  return finalPanels(run.context).flatMap((panel) =>
    (run.context.votes[panel] ?? []).flatMap((vote) => {
      const problems = citationsOf(vote).flatMap((citation) => recordedCitationProblem(run, citation) ?? []);
      if (!dissents(panel, vote) && !citesOwnArtifact(run, vote))
        problems.push("the approval cites no artifact of this run");
      return problems.map((reason): Gap => ({ id: vote.role, status: "FAIL", citation: "", reason }));
    }),
  );
}

/** The minimum as it is now, which may be above what it was when the run began. */
function assuranceGaps({ context, project }: ForgeState, { configs = [project.config] }: Standard): Gap[] {
  const [shortfall] = configs.flatMap((config) => assuranceShortfall(context, config) ?? []);
  if (!shortfall) return [];
  const reason = `the run's assurance is ${shortfall.actual}, and the project requires ${shortfall.required}`;
  return [{ id: "assurance", status: "FAIL", citation: "", reason }];
}

function fingerprintGaps({ context }: ForgeState, { tree = context.tree }: Standard): Gap[] {
  if (tree === context.tree) return [];
  return [{ id: "tree", status: "FAIL", citation: "", reason: "the code is not the code that was judged" }];
}
