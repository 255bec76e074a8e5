// Reads a run of format 1 or 2 from what it recorded. Its machine is gone, so the order of its events is taken as it is.
import type * as z from "zod";
import type { RunStatus } from "../../../../machines/workflow.ts";
import { type ArtifactOwner, readArtifact } from "../../artifacts.ts";
import { DamagedEvidenceError, impossibleEvent, jsonOrNothing, type Line, unlessDamaged } from "../../journal.ts";
import { isAttempt } from "../../run-ids.ts";
import type { StoredRun } from "../stored-run.ts";
import { contextOf } from "./attempt.ts";
import {
  conclusionsSchema,
  eventSchema,
  type OtherEvent,
  otherEventSchema,
  startSchema,
  verdictSchema,
} from "./schemas.ts";

const MOST_LINES_FOR_ONE_JUDGE = 600;

const STATUS_AFTER: Record<string, RunStatus> = {
  "run.completed": "COMPLETE",
  "run.refused": "REFUSED",
  "run.abandoned": "ABANDONED",
  "run.halted": "HALTED",
};

export function readEarlierFormat(run: ArtifactOwner, lines: Line[]): StoredRun {
  const eventIn = <T>(schema: z.ZodType<T>, { seq, event }: Line): T => {
    const { data } = schema.safeParse(event);
    const hasEnded = ["COMPLETE", "REFUSED", "ABANDONED"].includes(STATUS_AFTER[event.type] ?? "");
    if (data && (event.type === "run.started") === (seq === 0) && (!hasEnded || seq === lines.length - 1)) return data;
    throw impossibleEvent(run.id, seq);
  };
  const [first, last] = [lines[0], lines.at(-1)] as [Line, Line];
  const status = STATUS_AFTER[last.event.type] ?? "IN_PROGRESS";
  if (!isAttempt(run.id)) {
    const events = lines.map((line) => eventIn(otherEventSchema, line));
    const verdict = last.event.type === "run.concluded" ? patternVerdict(run, last) : verdictAfter(events);
    return { status: verdict ?? status, lines, context: { ...events[0] } };
  }
  const parsed = lines.map((line) => ({ ...line, event: eventIn(eventSchema, line) }));
  const context = contextOf(first.v, eventIn(startSchema, first), parsed);
  // A report that is missing or altered is the gate's to name.
  const report = conclusionsSchema.safeParse(recordedReport(run, last)).data;
  context.refusal = report?.refusal ?? context.refusal;
  return { status, lines: parsed, context, recorded: { report, mostLinesForOneJudge: MOST_LINES_FOR_ONE_JUDGE } };
}

function recordedReport(run: ArtifactOwner, { artifacts = {} }: Line): unknown {
  const path = Object.keys(artifacts).find((name) => name.endsWith("/report.json"));
  const content = path === undefined ? undefined : unlessDamaged(() => readArtifact(run, path));
  return content instanceof Buffer ? jsonOrNothing(content.toString()) : undefined;
}

/** A pattern's journal does not spell out its verdict. */
function patternVerdict(run: ArtifactOwner, last: Line): RunStatus {
  const { data } = verdictSchema.safeParse(recordedReport(run, last));
  if (data) return data.overall;
  throw new DamagedEvidenceError(`The report.json of run ${run.id} is missing, or was altered after it was recorded.`);
}

/** Of an evidence audit or an autopilot, by the rules of both releases. */
function verdictAfter(events: OtherEvent[]): RunStatus | undefined {
  const { type, gaps = [], votes = [], attempt } = events.at(-1) ?? {};
  if (type === "audit.decided") {
    const isCritical = votes.some(({ blockers }) => blockers.some(({ severity }) => severity === "critical"));
    const needed = votes.some(({ backend }) => backend === "builtin") ? 3 : 2;
    const approvals = votes.filter(({ verdict }) => verdict === "APPROVE").length;
    return gaps.length === 0 && !isCritical && approvals >= needed ? "COMPLETE" : "REFUSED";
  }
  if (!attempt) return undefined;
  if (attempt.status === "COMPLETE") return "COMPLETE";
  const attempts = events.flatMap((event) => event.attempt ?? []);
  const changedNothing = attempt.tree === attempts.at(-2)?.tree && attempt.plan === attempts.at(-2)?.plan;
  const isSpent = attempts.length >= (events[0]?.maxAttempts ?? 0);
  return !attempt.remediable || changedNothing || isSpent ? "REFUSED" : undefined;
}
