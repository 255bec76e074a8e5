import type { Report } from "../../machines/schemas/report.ts";
import type { Panel, Vote } from "../../machines/schemas/verdict.ts";
import { tallyHolds } from "../../machines/tallies.ts";
import { decisionOf } from "../gate/report.ts";
import { printableLine, shortBackend } from "./terminal.ts";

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

/** Such as `2 builtin, 1 codex`. */
export function whoSat(votes: readonly Vote[]): string {
  const names = votes.map(({ backend }) => printableLine(shortBackend(backend)));
  return [...new Set(names)].map((name) => `${names.filter((other) => other === name).length} ${name}`).join(", ");
}

/** Until both final panels have voted, a run's assurance says only who is cast for their seats. */
export function isAssurancePlanned({ reviewer_consensus, oracle_quorum }: Report): boolean {
  return reviewer_consensus.votes.length === 0 || oracle_quorum.votes.length === 0;
}

export function assuranceLabel(report: Report): string {
  return isAssurancePlanned(report) ? `${report.assurance} (planned)` : report.assurance;
}
