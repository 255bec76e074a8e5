import { assuranceOfRun } from "../../machines/forge/conditions.ts";
import { attemptOf, probeId } from "../../machines/forge/context.ts";
import type { Pass } from "../../machines/forge/records.ts";
import type { Report } from "../../machines/schemas/report.ts";
import type { Panel, Vote } from "../../machines/schemas/verdict.ts";
import { tallyHolds } from "../../machines/tallies.ts";
import type { RunStatus } from "../../machines/workflow.ts";
import type { ForgeState } from "../evidence/current-run.ts";
import { FORMAT_VERSION } from "../evidence/journal.ts";
import { usageByPhase, usageOf } from "../evidence/usage.ts";
import { nextCommand } from "./next-command.ts";

type Outcome = Report["probes"][number];

/** `overall` is given by the step that writes a run's last line, since the report is one of that line's artifacts. */
export function buildReport(run: ForgeState, overall: RunStatus = run.status): Report {
  const { context, lines } = run;
  const { plan, votes, inherited } = context;
  const overruled = tallyHolds("appeal", votes.appeal);
  return {
    formatVersion: FORMAT_VERSION,
    overall,
    runId: run.id,
    task: context.task,
    attempt: attemptOf(context),
    assurance: assuranceOfRun(context),
    cast: context.settings.cast,
    tree: context.tree,
    baseTree: context.base.tree,
    leftovers: Object.keys(context.leftovers),
    msc: (plan?.contract.criteria ?? []).map(({ id, claim, kind }) => ({
      ...outcomeOf(id, claim, context.validation),
      kind,
      baseline: outcomeOf(id, claim, context.baseline).citations[0],
    })),
    probes: (context.probes ?? [])
      .map(({ claim }, index) => outcomeOf(probeId(index), claim, context.probing))
      .map((outcome) => (overruled && outcome.status !== "PASS" ? { ...outcome, status: "OVERRULED" } : outcome)),
    amendments: plan?.amendments ?? [],
    plan_review: panelReport("plan", votes.plan),
    reviewer_consensus: panelReport("consensus", votes.consensus),
    oracle_quorum: panelReport("quorum", votes.quorum),
    earlierAttempts: inherited.history.map(({ runId, status, refusal }) => ({ runId, status, refusal })),
    usage: { total: usageOf(lines), phases: usageByPhase(lines), earlierAttemptsCostUsd: inherited.spentUsd },
    refusal: context.refusal,
    halt: context.halt?.reasons,
    next: nextCommand(run, overall),
  };
}

export function reportText(report: Report): string {
  return `${JSON.stringify(report, null, 2)}\n`;
}

const DECISIONS = {
  plan: ["APPROVED", "BLOCKED"],
  appeal: ["OVERRULED", "UPHELD"],
  consensus: ["UNANIMOUS PASS", "REFUSED"],
  quorum: ["APPROVED", "BLOCKED"],
} as const;

export function decisionOf<P extends Panel>(panel: P, votes: readonly Vote[]): (typeof DECISIONS)[P][number] {
  return DECISIONS[panel][tallyHolds(panel, votes) ? 0 : 1];
}

function panelReport<P extends Panel>(
  panel: P,
  votes: Vote[] | undefined,
): { decision: (typeof DECISIONS)[P][number] | "NOT_REACHED"; votes: Vote[] } {
  return votes ? { decision: decisionOf(panel, votes), votes } : { decision: "NOT_REACHED", votes: [] };
}

function outcomeOf(id: string, claim: string, pass: Pass | undefined): Outcome {
  const result = pass?.results.find((candidate) => candidate.id === id);
  return {
    id,
    claim,
    status: result?.status ?? "NOT_RUN",
    reason: result?.reason ?? "",
    citations: result ? [result.capture] : [],
  };
}
