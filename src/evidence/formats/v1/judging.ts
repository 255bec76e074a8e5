import type { ForgeContext } from "../../../../machines/forge/context.ts";
import { ORACLES, REVIEWERS, type StoredPanel, type StoredRefusal, type StoredVote } from "./schemas.ts";

// The rules by which release 0.1 judged what its journals report.

type Gaps = StoredRefusal["gaps"];
type Pass = ForgeContext["validation"];
type Votes = ForgeContext["votes"]["plan"];

const PHASE_OF_PANEL = { plan: "plan-review", appeal: "validation", consensus: "consensus", quorum: "quorum" };

export function seatsOf(panel: StoredPanel): readonly string[] {
  return panel === "consensus" ? REVIEWERS : ORACLES;
}

function isCritical({ blockers }: NonNullable<Votes>[number]): boolean {
  return blockers.some(({ severity }) => severity === "critical");
}

function dissents(panel: StoredPanel, vote: NonNullable<Votes>[number]): boolean {
  return vote.verdict !== (panel === "consensus" ? "PASS" : "APPROVE") || isCritical(vote);
}

export function tallyHolds(panel: StoredPanel, votes: Votes = []): boolean {
  const everySeatVoted = votes.length === 3 && seatsOf(panel).every((seat) => votes.some(({ role }) => role === seat));
  const tolerated = panel === "quorum" && votes.every(({ backend }) => backend !== "builtin") ? 1 : 0;
  return everySeatVoted && !votes.some(isCritical) && votes.filter((vote) => dissents(panel, vote)).length <= tolerated;
}

function unproven(ids: string[], pass: Pass): Gaps {
  return ids.flatMap((id): Gaps => {
    const result = pass?.results.findLast((candidate) => candidate.id === id);
    if (!result) return [{ id, status: "MISSING", citation: "", reason: "it was never run" }];
    const { status, capture, reason } = result;
    return status === "PASS" ? [] : [{ id, status: status === "FAIL" ? status : "MISSING", citation: capture, reason }];
  });
}

export function failingCriteria({ plan, validation }: ForgeContext): Gaps {
  return unproven(plan?.contract.criteria.map(({ id }) => id) ?? [], validation);
}

export function failingProbes({ probes = [], probing }: ForgeContext): Gaps {
  const ids = probes.map((_, index) => `PROBE-${index + 1}`);
  return unproven(ids, probing);
}

export function baselineFaults({ plan, baseline }: ForgeContext): Gaps {
  return (plan?.contract.criteria ?? []).flatMap(({ id, kind }): Gaps => {
    const result = baseline?.results.findLast((candidate) => candidate.id === id);
    if (!result) return unproven([id], baseline);
    if (result.status !== (kind === "change" ? "PASS" : "FAIL")) return [];
    const reason =
      kind === "change"
        ? "it passes before the change, so it cannot show that the change was made"
        : `it is marked preserve but fails before the change: ${result.reason}`;
    return [{ id, status: "FAIL", citation: result.capture, reason }];
  });
}

export function meetsOwnMinimum({ votes, settings }: ForgeContext): boolean {
  const agents = [...(votes.consensus ?? []), ...(votes.quorum ?? [])].filter(({ backend }) => backend !== "builtin");
  const { assurance } = settings.config;
  return assurance === "mechanical" || agents.length >= (assurance === "partial" ? 1 : 6);
}

export function engineRefusal(
  cause: StoredRefusal["cause"],
  phase: string,
  summary: string,
  gaps: Gaps,
): StoredRefusal {
  return { cause, phase, triggeredBy: "engine", summary, gaps, blockers: [] };
}

export function voidPanelRefusal(panel: StoredPanel, changed: string[]): StoredRefusal {
  const reason = "changed while it was being judged";
  return engineRefusal(
    "stale",
    PHASE_OF_PANEL[panel],
    "The code changed while it was being judged, so the evidence no longer covers it.",
    changed.slice(0, 20).map((citation) => ({ id: "tree", status: "FAIL", citation, reason })),
  );
}

export function panelRefusal(context: ForgeContext, panel: StoredPanel, votes: StoredVote[]): StoredRefusal {
  const against = votes.filter((vote) => dissents(panel, vote));
  const triggeredBy = against.map(({ role }) => role).join(", ");
  const blockers = against.flatMap(({ role, summary, citations: [citation = ""], blockers: cited }) =>
    (cited.length > 0 ? cited : [{ severity: "major" as const, summary, citation }]).map((one) => ({ role, ...one })),
  );
  const common = { phase: PHASE_OF_PANEL[panel], triggeredBy, blockers };
  if (panel === "appeal") {
    const summary = "A probe failed, and the oracles did not all find it wrong.";
    return { ...common, cause: "probe", summary, gaps: failingProbes(context) };
  }
  const summary = `The ${panel === "plan" ? "plan" : "work"} was turned down by ${triggeredBy}.`;
  return { ...common, cause: panel === "plan" ? "plan" : "panel", summary, gaps: [] };
}
