import type { Report } from "../../machines/schemas/report.ts";
import { counted, listed, present, type Texts } from "../text/phrases.ts";
import { passedOf } from "./panels.ts";
import type { Tone } from "./terminal.ts";

type Outcome = Report["probes"][number];

/** How a check came out on one tree. */
export interface CheckSide {
  word: string;
  tone: Tone;
  capture?: string;
  /** The capture itself, where it is in no file. */
  output?: string;
}

/** A criterion, a probe or one of the project's own checks, as every view shows it. */
export interface ShownCheck extends Pick<Outcome, "id" | "claim" | "status" | "command" | "expect"> {
  /** Why it did not pass, and whatever else a reader must know of it. */
  notes: string[];
  before?: CheckSide;
  after: CheckSide;
}

type ReplayedCheck = Pick<Outcome, "id" | "claim" | "status" | "reason"> & { output?: string };

export interface CheckGroup {
  id: string;
  title: string;
  /** Such as `2 of 3 passed`. */
  tally: string;
  explanation: string;
  /** Those that did not pass come first. */
  checks: ShownCheck[];
}

const OUTCOMES: Record<ShownCheck["status"], CheckSide> = {
  FAIL: { word: "fail", tone: "bad" },
  OVERRULED: { word: "failed, overruled", tone: "warn" },
  NOT_RUN: { word: "not run", tone: "plain" },
  PASS: { word: "pass", tone: "good" },
};

const OF_CRITERIA =
  "Crucible ran each on the code before the change and after it. One that shows the change must fail before; one that guards old behaviour must pass both times.";
const OF_PROJECT_CHECKS =
  "The project's own commands, compared with the code before the change. Only what the change breaks counts against it.";
const RULINGS = { wrong: "The probe was ruled wrong", minor: "Ruled real but minor", defect: "Ruled a defect" };

/** The groups that have any checks. */
export function checkGroupsOf(report: Report): CheckGroup[] {
  const writer = report.kind === "prove" ? "The agent that wrote the criteria" : "Another agent";
  const probes = report.probes.map(probeCheck);
  const criteria = report.msc.map((criterion) => criterionCheck(criterion, report));
  const blockers = report.blockerChecks.map((check) => shown(check));
  const earlier = report.earlierCriteria.map((criterion) => shown(criterion));
  const project = report.projectChecks.map(({ testsPassed, excused, notes, ...check }) =>
    shown(check, testsPassed !== undefined && `${counted(testsPassed, "test")} passed.`, excused, notes),
  );
  const uncounted = report.projectChecks.some(({ notes }) => notes.length > 0) && "not counting some failures";
  return [
    group("criteria", "Criteria", OF_CRITERIA, criteria),
    group("probes", "Probes", `${writer} wrote these to try to break the finished work.`, probes),
    group("blockers", "Review's checks", "Written in review to show a defect. One that passes showed none.", blockers),
    group("project", "Project checks", OF_PROJECT_CHECKS, project, uncounted),
    group("earlier", "Earlier checks", "What earlier tasks proved must still hold.", earlier),
  ].filter(({ checks }) => checks.length > 0);
}

export function replayGroup(results: ReplayedCheck[]): CheckGroup | undefined {
  const checks = results.map((result) => shown({ ...result, citations: [] }));
  return checks.length > 0 ? group("replay", "Run here", "On the code as it is now.", checks) : undefined;
}

function group(id: string, title: string, explanation: string, checks: ShownCheck[], aside?: Texts): CheckGroup {
  const place = ({ status }: ShownCheck): number => Object.keys(OUTCOMES).indexOf(status);
  const overruled = checks.filter(({ status }) => status === "OVERRULED").length;
  const passed = listed(`${passedOf(checks)} passed`, overruled > 0 && `${overruled} overruled`, aside);
  const tally = checks.some(({ status }) => status !== "NOT_RUN") ? passed : `${checks.length}, not run`;
  return { id, title, tally, explanation, checks: checks.toSorted((a, b) => place(a) - place(b)) };
}

function shown(outcome: Outcome & ReplayedCheck, ...more: Texts[]): ShownCheck {
  const { id, claim, status, reason, command, expect, citations, output } = outcome;
  const after = { ...OUTCOMES[status], capture: citations[0], output };
  return { id, claim, status, command, expect, notes: present(reason, more), after };
}

function criterionCheck(criterion: Report["msc"][number], { beforeUnknown, renews }: Report): ShownCheck {
  const { kind, baseline: capture, baselineStatus = "NOT_RUN", flaky } = criterion;
  const was = OUTCOMES[baselineStatus].word;
  const before = (): CheckSide => {
    if (beforeUnknown.length > 0) return { word: "not known", tone: "warn" };
    if (baselineStatus === "NOT_RUN") return OUTCOMES.NOT_RUN;
    const isExpected = baselineStatus === (kind === "change" ? "FAIL" : "PASS");
    return isExpected ? { word: `${was}, as it must`, tone: "plain" } : { word: `${was}, but must not`, tone: "bad" };
  };
  const repeated = "It has both failed and passed on this code, so it had to pass three times in a row.";
  const check = shown(criterion, flaky && repeated);
  // The base tree of a renewal already holds the work.
  return renews && capture === undefined ? check : { ...check, before: { ...before(), capture } };
}

function probeCheck(probe: Outcome): ShownCheck {
  const { ruling, regression, baseline: capture } = probe;
  const ruled = ruling && `${RULINGS[ruling.ruling]}: ${ruling.reason}`;
  const check = shown(probe, regression && "A regression: it passed before the change.", ruled);
  if (regression === undefined) return check;
  return { ...check, before: { word: regression ? "pass" : "fail", tone: "plain", capture } };
}
