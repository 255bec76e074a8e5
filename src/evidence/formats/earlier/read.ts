// Reads a run of format 1 or 2 from what it recorded. Its machine is gone, so the order of its events is taken as it is.
import type * as z from "zod";
import type { RunStatus } from "../../../../machines/workflow.ts";
import { type ArtifactOwner, readArtifact } from "../../artifacts.ts";
import { DamagedEvidenceError, impossibleEvent, type Line, unlessDamaged } from "../../journal.ts";
import { isAttempt } from "../../run-ids.ts";
import { type StoredRun, storedSettings } from "../stored-run.ts";
import { conclusionsSchema, eventSchema, otherEventSchema, startSchema, verdictSchema } from "./schemas.ts";
import type { ForgeContext } from "../../../../machines/forge/context.ts";
import type { Settings } from "../../../../machines/forge/records.ts";
import { RULES_PATH } from "../../../git/checkout.ts";
import { unlessThrows } from "../../../errors.ts";

type StoredStart = z.infer<typeof startSchema>;
type StoredEvent = z.infer<typeof eventSchema>;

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
  return content instanceof Buffer ? unlessThrows(() => JSON.parse(content.toString())) : undefined;
}

/** A pattern's journal does not spell out its verdict. */
function patternVerdict(run: ArtifactOwner, last: Line): RunStatus {
  const { data } = verdictSchema.safeParse(recordedReport(run, last));
  if (data) return data.overall;
  throw new DamagedEvidenceError(`The report.json of run ${run.id} is missing, or was altered after it was recorded.`);
}

/** Of an evidence audit or an autopilot, by the rules of both releases. */
function verdictAfter(events: z.infer<typeof otherEventSchema>[]): RunStatus | undefined {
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

/** What an attempt of format 1 or 2 had come to, in the shape that a further attempt starts from. */
function contextOf(format: number, start: StoredStart, lines: Line<StoredEvent>[]): ForgeContext {
  const events = lines.map(({ event }) => event);
  const last = (types: string[], among = events): StoredEvent | undefined =>
    among.findLast(({ type }) => types.includes(type));
  // What went with a plan that was set aside no longer counts.
  const ofPlan = events.slice(events.findLastIndex(({ type }) => type === "plan.shelved") + 1);
  const [scanned, validated] = [last(["diff.scanned"]), last(["criteria.ran"], ofPlan)];
  const [baselined, probed] = [last(["baseline.ran", "review.carriedOver"], ofPlan), last(["probes.ran"], ofPlan)];
  const tree = (scanned ?? last(["baseline.ran", "run.resumed"]))?.tree ?? start.tree;
  // A panel that sat while the tree changed was void. That of the plan sat before the work.
  const closed = events.filter((event) => event.votes && (event.panel === "plan" || event.tree === tree));
  const isCarriedOver = baselined?.type === "review.carriedOver" && start.kind === "forge";
  const noteOf = (type: string): string | undefined => last([type])?.note;
  return {
    ...start,
    tree,
    settings: settingsOf(format, events.findLast(({ settings }) => settings)?.settings ?? start.settings),
    leftovers: { ...events.findLast(({ leftovers }) => leftovers)?.leftovers, [`${RULES_PATH}/`]: "" },
    notes: start.inherited.notes ?? {
      inventory: noteOf("repository.inventoried"),
      analysis: noteOf("codebase.analysed"),
      // Discovery that led to no plan may have fallen short, and is done again.
      research: last(["plan.drafted"]) && noteOf("documentation.researched"),
      skills: noteOf("skills.ranked"),
    },
    discoveryGaps: [],
    drafts: 0,
    plan: last(["plan.drafted"], ofPlan)?.plan,
    baseline: baselined?.pass ?? baselined?.baseline,
    scan: scanned && { changedFiles: scanned.changedFiles ?? 0, breaches: scanned.breaches ?? [], size: scanned.size },
    validation: validated?.pass,
    before: validated?.before,
    flaky: validated?.flaky,
    probes: last(["plan.drafted", "probes.proposed"])?.probes,
    probing: probed?.pass,
    probingBefore: probed?.before,
    scripts: events.flatMap(({ scripts }) => scripts ?? []),
    sealed: {},
    votes: {
      plan: isCarriedOver ? start.inherited.frozen?.votes : undefined,
      ...Object.fromEntries(closed.map(({ panel, votes }) => [panel, votes])),
    },
    refusal: last(["refusal.raised"])?.refusal,
    halt: events.at(-1)?.halt,
  };
}

function settingsOf(format: number, { config, cast, options }: StoredStart["settings"]): Settings {
  // In format 1, agreeing to a plan was recorded like --yes, and must not waive the questions of a later attempt.
  const { consented, ...rest } = options;
  const consent = format === 1 ? { planAgreed: consented } : { consented };
  return storedSettings(config, cast, { ...rest, ...consent, fromConversation: options.session !== undefined });
}
