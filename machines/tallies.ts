import { BUILTIN, JUDGE, ORACLES, REVIEWERS, type SeatRole } from "./schemas/roles.ts";
import type { Panel, Vote } from "./schemas/verdict.ts";

const QUORUM = 2;

export function seatsOf(panel: Panel): readonly SeatRole[] {
  if (panel === "judge") return [JUDGE];
  return panel === "consensus" ? REVIEWERS : ORACLES;
}

export function approvalOf(panel: Panel): "PASS" | "APPROVE" {
  return panel === "consensus" ? "PASS" : "APPROVE";
}

function raisesCritical(vote: Vote): boolean {
  return vote.blockers.some((blocker) => blocker.severity === "critical");
}

/** A critical blocker, or a probe that it upholds, speaks against the work even when the verdict is a yes. */
export function dissents(panel: Panel, vote: Vote): boolean {
  const upholdsProbe = vote.rulings?.some(({ ruling }) => ruling === "defect") ?? false;
  return vote.verdict !== approvalOf(panel) || raisesCritical(vote) || upholdsProbe;
}

/** Whether these votes rule a pass out, whatever the panel's other seats say. */
export function sinks(panel: Panel, votes: readonly Vote[], everySeatIsAnAgent: boolean): boolean {
  // A builtin seat's approval is no judgement, so it may not help to outvote an agent.
  const tolerated = panel === "quorum" && everySeatIsAnAgent ? ORACLES.length - QUORUM : 0;
  return votes.some(raisesCritical) || votes.filter((vote) => dissents(panel, vote)).length > tolerated;
}

export function tallyHolds(panel: Panel, votes: readonly Vote[] | undefined): boolean {
  const seats = seatsOf(panel);
  if (votes?.length !== seats.length || !seats.every((seat) => votes.some((vote) => vote.role === seat))) return false;
  const everySeatIsAnAgent = votes.every((vote) => vote.backend !== BUILTIN);
  return !sinks(panel, votes, everySeatIsAnAgent);
}
