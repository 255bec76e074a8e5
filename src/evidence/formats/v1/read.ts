import type { Facts } from "../facts.ts";
import { readForge } from "./forge.ts";
import { tallyHolds } from "./judging.ts";
import { type OtherEvent, otherEventSchema, patternReportSchema } from "./schemas.ts";

/**
 * Reads the events of a format 1 journal. Undefined unless the first starts a run. A pattern's journal does not spell out
 * its verdict, so `recordedReport` gives the text of the report.json that its last line vouches for.
 */
export function readFormat1(kind: string, stored: readonly unknown[], recordedReport: () => string): Facts | undefined {
  if (kind === "forge") return readForge(stored);
  const events: OtherEvent[] = [];
  let status: Facts["status"] = "IN_PROGRESS";
  for (const next of stored) {
    const { data: event } = otherEventSchema.safeParse(next);
    if (!event || (status !== "IN_PROGRESS" && status !== "HALTED")) break;
    events.push(event);
    status = statusAfter(events, event, recordedReport);
  }
  if (events[0]?.type !== "run.started") return undefined;
  const { type: _, ...start } = events[0];
  return { status, context: { ...start, attempts: attemptsIn(events) }, events };
}

function statusAfter(events: OtherEvent[], last: OtherEvent, recordedReport: () => string): Facts["status"] {
  switch (last.type) {
    case "run.halted":
      return "HALTED";
    case "run.abandoned":
      return "ABANDONED";
    case "attempt.finished":
      return autopilotStatus(events);
    case "audit.decided":
      return last.gaps?.length === 0 && tallyHolds("quorum", last.votes) ? "COMPLETE" : "REFUSED";
    case "run.concluded":
      return patternReportSchema.parse(JSON.parse(recordedReport())).overall;
    default:
      return "IN_PROGRESS";
  }
}

function autopilotStatus(events: OtherEvent[]): Facts["status"] {
  const attempts = attemptsIn(events);
  const [previous, last] = [attempts.at(-2), attempts.at(-1)];
  if (last?.status === "COMPLETE") return "COMPLETE";
  const changedNothing = last?.tree === previous?.tree && last?.plan === previous?.plan;
  const isSpent = attempts.length >= (events[0]?.maxAttempts ?? 0);
  return !last?.remediable || changedNothing || isSpent ? "REFUSED" : "IN_PROGRESS";
}

function attemptsIn(events: OtherEvent[]): NonNullable<OtherEvent["attempt"]>[] {
  return events.flatMap(({ attempt }) => attempt ?? []);
}
