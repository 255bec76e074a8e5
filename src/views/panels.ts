import type { Report } from "../../machines/schemas/report.ts";
import { BUILTIN, roleName as nameOfRole } from "../../machines/schemas/roles.ts";
import type { Panel, Vote } from "../../machines/schemas/verdict.ts";
import { dissents, tallyHolds } from "../../machines/tallies.ts";
import { printableLine, shortBackend, type Tone } from "./terminal.ts";

export interface PanelResult {
  panel: Panel;
  title: string;
  /** What it decides, and how. */
  rule: string;
  /** In a word or two. */
  decision: string;
  /** `plain` when it has not voted, or when no agent was on it. */
  tone: Tone;
  votes: Vote[];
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
  return [
    ...(report.kind === "forge" ? [panelResult("plan", report.plan_review.votes)] : []),
    ...(appeal.length > 0 ? [panelResult("appeal", appeal)] : []),
    ...finalPanelsOf(report),
  ];
}

export function finalPanelsOf({ finalPanels, reviewer_consensus, oracle_quorum }: Report): PanelResult[] {
  return finalPanels.map((panel) =>
    panelResult(panel, (panel === "consensus" ? reviewer_consensus : oracle_quorum).votes),
  );
}

function panelResult(panel: Panel, votes: Vote[]): PanelResult {
  const result = (decision: string, tone: Tone): PanelResult => ({ panel, ...PANELS[panel], decision, tone, votes });
  if (votes.length === 0) return result("not reached", "plain");
  if (!tallyHolds(panel, votes)) return result(panel === "appeal" ? "upheld" : "refused", "bad");
  if (!votes.some(isAgent)) return result("no agent reviewed", "plain");
  return panel === "appeal" ? result("overruled", "warn") : result("approved", "good");
}

export function isAgent({ backend }: Vote): boolean {
  return backend !== BUILTIN;
}

/** The votes that say something: an automatic check that found nothing has reviewed nothing. */
export function opinionsOf({ panel, votes }: PanelResult): Vote[] {
  return votes.filter((vote) => isAgent(vote) || dissents(panel, vote));
}

/** What a reader must know of a panel on which only some places had an agent. */
export function unfilledNote({ votes }: PanelResult): string | undefined {
  const agents = votes.filter(isAgent).length;
  return agents < votes.length
    ? `An agent filled ${agents} of the ${votes.length} places on this panel. Every agent must approve.`
    : undefined;
}

/** Such as `claude`, or `2 claude, 1 codex`. */
export function whoVoted(votes: readonly Vote[]): string {
  const names = votes.map(agentName);
  const distinct = [...new Set(names)];
  if (distinct.length === 1) return distinct.join();
  return distinct.map((name) => `${names.filter((other) => other === name).length} ${name}`).join(", ");
}

export function agentName(vote: Vote): string {
  if (!isAgent(vote)) return "automatic check";
  return vote.backend.startsWith("cmd:") ? "custom command" : printableLine(shortBackend(vote.backend));
}

export function roleName(role: string, { finalPanels }: Pick<Report, "finalPanels">): string {
  return nameOfRole(role, finalPanels.includes("judge"));
}

export function passedOf(outcomes: readonly { status: string }[]): string {
  return `${outcomes.filter(({ status }) => status === "PASS").length} of ${outcomes.length}`;
}
