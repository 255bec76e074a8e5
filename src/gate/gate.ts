import { unmetConditions } from "../../machines/forge/conditions.ts";
import { assuranceShortfall } from "../../machines/forge/final-seats.ts";
import { failure, type Gap } from "../../machines/forge/records.ts";
import type { Config } from "../../machines/schemas/config.ts";
import type { Facts } from "../../machines/schemas/facts.ts";
import type { Report } from "../../machines/schemas/report.ts";
import type { Panel } from "../../machines/schemas/verdict.ts";
import { dissents } from "../../machines/tallies.ts";
import type { ForgeState } from "../evidence/current-run.ts";
import { runFacts } from "./facts.ts";
import { artifactGaps, recordedCitationProblem } from "./recorded-files.ts";
import { citationsOf, citesOwnArtifact } from "./votes.ts";

/** What a run is held to. */
interface Standard {
  /** The fingerprint of the code now. Without it, the run is judged apart from any checkout. */
  tree?: string;
  /** It must satisfy each. By default the project's config as it is now. */
  configs?: Config[];
}

interface Subject extends Standard {
  run: ForgeState;
  facts: Facts;
}

/** `damage` is a fault in the evidence. `outdated` is a sound verdict that the code or the config has left behind. */
const CHECKS = [
  { code: "journal", kind: "damage", gapsOf: journalGaps },
  { code: "artifact", kind: "damage", gapsOf: ({ run }: Subject) => artifactGaps(run) },
  { code: "citation", kind: "damage", gapsOf: citationGaps },
  { code: "assurance", kind: "outdated", gapsOf: assuranceGaps },
  { code: "fingerprint", kind: "outdated", gapsOf: fingerprintGaps },
] as const;

type GateFailure = Pick<(typeof CHECKS)[number], "code" | "kind"> & { gap: Gap };

/** All that stands between a run and COMPLETE. Its journal's chain was checked when it was opened. This runs nothing. */
export function gateFailures(run: ForgeState, standard: Standard = {}): GateFailure[] {
  const subject = { run, facts: runFacts(run), ...standard };
  return CHECKS.flatMap(({ code, kind, gapsOf }) => gapsOf(subject).map((gap) => ({ code, kind, gap })));
}

export function gateGaps(run: ForgeState): Gap[] {
  return gateFailures(run).map(({ gap }) => gap);
}

/** The machine's conditions are for a run that is yet to complete. One that has need only bear its verdict out. */
function journalGaps({ run, facts: { report } }: Subject): Gap[] {
  const reasons = run.status === "COMPLETE" ? contradictionsIn(report) : unmetConditions(run.context);
  return reasons.map((reason) => failure("journal", reason));
}

function contradictionsIn(report: Report): string[] {
  const decisions = report.finalPanels.map((panel) => resultOfPanel(report, panel).decision);
  return [
    report.overall !== "COMPLETE" && "its report is not that of a completed run",
    report.msc.some(({ status }) => status !== "PASS") && "not every criterion passed",
    report.probes.some(({ status }) => status === "FAIL") && "a probe failed and was not overruled",
    decisions.some((decision) => decision !== "APPROVED" && decision !== "UNANIMOUS PASS") &&
      "the final seats did not approve the work",
  ].filter((reason) => reason !== false);
}

function resultOfPanel(report: Report, panel: Panel): Report["reviewer_consensus" | "oracle_quorum"] {
  return panel === "consensus" ? report.reviewer_consensus : report.oracle_quorum;
}

/** Each final approval rests on this run's evidence. Citations of code were resolved when the verdict arrived. */
function citationGaps({ run, facts: { report } }: Subject): Gap[] {
  if (run.isProofAlone) return [];
  return report.finalPanels.flatMap((panel) =>
    resultOfPanel(report, panel).votes.flatMap((vote) => {
      const problems = citationsOf(vote).flatMap((citation) => recordedCitationProblem(run, citation) ?? []);
      if (!dissents(panel, vote) && !citesOwnArtifact(run, vote))
        problems.push("the approval cites no artifact of this run");
      return problems.map((reason) => failure(vote.role, reason));
    }),
  );
}

/** The minimum as it is now, which may be above what it was when the run began. */
function assuranceGaps({ run, facts, configs = [run.project.config] }: Subject): Gap[] {
  const [shortfall] = configs.flatMap(
    (config) => assuranceShortfall(facts.judged, { ...config, mostLines: facts.mostLinesForOneJudge }) ?? [],
  );
  if (!shortfall) return [];
  const reason = `the run's assurance is ${shortfall.actual}, and the project requires ${shortfall.required}`;
  return [failure("assurance", reason)];
}

function fingerprintGaps({ facts, tree = facts.tree }: Subject): Gap[] {
  return tree === facts.tree ? [] : [failure("tree", "the code is not the code that was judged")];
}
