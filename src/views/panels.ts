import type { Report } from "../../machines/schemas/report.ts";
import type { Panel, Vote } from "../../machines/schemas/verdict.ts";
import { tallyHolds } from "../../machines/tallies.ts";
import { decisionOf } from "../gate/report.ts";

export interface PanelResult {
  panel: Panel;
  title: string;
  decision: string;
  /** Absent for a panel that has not sat. */
  holds?: boolean;
  votes: Vote[];
}

/** In the order that they sit. The report has no appeal, which only sits when a probe fails. */
export function panelsOf(report: Report, appeal: Vote[] = []): PanelResult[] {
  const result = (panel: Panel, title: string, votes: Vote[]): PanelResult =>
    votes.length > 0
      ? { panel, title, votes, decision: decisionOf(panel, votes), holds: tallyHolds(panel, votes) }
      : { panel, title, votes, decision: "not reached" };
  return [
    result("plan", "Plan review", report.plan_review.votes),
    ...(appeal.length > 0 ? [result("appeal", "Probe appeal", appeal)] : []),
    result("consensus", "Reviewers", report.reviewer_consensus.votes),
    result("quorum", "Oracles", report.oracle_quorum.votes),
  ];
}

export function passedOf(outcomes: readonly { status: string }[]): string {
  return `${outcomes.filter(({ status }) => status === "PASS").length} of ${outcomes.length}`;
}
