import type { Report } from "../../machines/schemas/report.ts";
import { BUILTIN, roleName as nameOfRole } from "../../machines/schemas/roles.ts";
import type { Panel, Vote } from "../../machines/schemas/verdict.ts";
import { dissents, tallyHolds } from "../../machines/tallies.ts";
import { printableLine, shortBackend, type Tone } from "./terminal.ts";

export interface ShownVote extends Vote {
  /** Such as `Reviewer A`. */
  seat: string;
  /** Such as `claude`. */
  agent: string;
  isAgainst: boolean;
}

export interface PanelResult {
  panel: Panel;
  title: string;
  /** What it decides, and how. */
  rule: string;
  /** In a word or two. */
  decision: string;
  /** `plain` when it has not voted, or when no agent was on it. */
  tone: Tone;
  votes: ShownVote[];
  /** The votes that say something: an automatic check that found nothing has reviewed nothing. */
  opinions: ShownVote[];
}

const PANELS: Record<Panel, Pick<PanelResult, "title" | "rule">> = {
  plan: { title: "Plan review", rule: "Three auditors read the plan before the work. All must approve it." },
  appeal: { title: "Probe review", rule: "A failed probe refuses the work unless all three auditors overrule it." },
  consensus: { title: "Reviewers", rule: "All three must pass the work." },
  quorum: { title: "Auditors", rule: "Two of three must approve the evidence, and none may find a critical fault." },
  judge: { title: "Judge", rule: "One agent reads the change and the checks' output, and rules on each failed probe." },
};

/** In the order that they vote. A `Report` has no votes on failed probes, so those are given apart. */
export function panelsOf(report: Report, appeal: Vote[] = []): PanelResult[] {
  const { kind, plan_review, reviewer_consensus, oracle_quorum, finalPanels } = report;
  return [
    ...(kind === "forge" ? [panelResult(report, "plan", plan_review.votes)] : []),
    ...(appeal.length > 0 ? [panelResult(report, "appeal", appeal)] : []),
    ...finalPanels.map((panel) =>
      panelResult(report, panel, (panel === "consensus" ? reviewer_consensus : oracle_quorum).votes),
    ),
  ];
}

function panelResult(report: Report, panel: Panel, cast: Vote[]): PanelResult {
  const votes = cast.map((vote): ShownVote => {
    return { ...vote, seat: roleName(vote.role, report), agent: agentName(vote), isAgainst: dissents(panel, vote) };
  });
  const agents = votes.filter(isAgent).length;
  const unfilled = `An agent filled ${agents} of the ${votes.length} places on this panel. Every agent must approve.`;
  const opinions = votes.filter((vote) => isAgent(vote) || vote.isAgainst);
  const about = { panel, ...PANELS[panel], ...(agents < votes.length && { rule: unfilled }), votes, opinions };
  const result = (decision: string, tone: Tone): PanelResult => ({ ...about, decision, tone });
  if (votes.length === 0) return result("not reached", "plain");
  if (!tallyHolds(panel, cast)) return result(panel === "appeal" ? "upheld" : "refused", "bad");
  if (agents === 0) return result("no agent reviewed", "plain");
  return panel === "appeal" ? result("overruled", "warn") : result("approved", "good");
}

export function isAgent({ backend }: Vote): boolean {
  return backend !== BUILTIN;
}

function agentName(vote: Vote): string {
  if (!isAgent(vote)) return "automatic check";
  return vote.backend.startsWith("cmd:") ? "custom command" : printableLine(shortBackend(vote.backend));
}

export function roleName(role: string, { finalPanels }: Pick<Report, "finalPanels">): string {
  return nameOfRole(role, finalPanels.includes("judge"));
}

export function passedOf(outcomes: readonly { status: string }[]): string {
  return `${outcomes.filter(({ status }) => status === "PASS").length} of ${outcomes.length}`;
}
