import type { Halt } from "../lifecycle.ts";
import type { ProjectChecks } from "../schemas/project-checks.ts";
import type { Probe } from "../schemas/replies.ts";
import type { Leftovers } from "../schemas/results.ts";
import type { SeatRole } from "../schemas/roles.ts";
import type { Panel, Vote } from "../schemas/verdict.ts";
import type { ForgeEvent, ForgeStart } from "./events.ts";
import {
  type ChangeSize,
  type Controls,
  type EarlierResult,
  failure,
  missing,
  type Gap,
  type Notes,
  type Pass,
  type Plan,
  type Refusal,
  type Script,
} from "./records.ts";

/** What the machine has noted of one attempt, forge or prove. */
export interface ForgeContext extends Omit<ForgeStart, "type"> {
  /** What the fingerprint of an earlier format omits. */
  leftovers: Leftovers;
  notes: Notes;
  /** What discovery needed and did not find. */
  discoveryGaps: Gap[];
  drafts: number;
  /** Those from before the last fresh start, which the limit on corrections leaves out. */
  uncountedDrafts?: number;
  /** The prover has been asked again, with the results of the checks that ran beside it. */
  proverSawChecks?: boolean;
  plan?: Plan;
  /** Why the last draft was sent back, and the folder that it and its captures were moved to. */
  correction?: { faults: Gap[]; folder?: string };
  /** Why a prove that began without the prover needs it after all, and how many drafts there were by then. */
  proverRequest?: { cause: "judge" | "failure"; gaps: Gap[]; drafts: number };
  baseline?: Pass;
  /** As they were when execution began. */
  controls?: Controls;
  handover?: string;
  /** Once this is set, `tree` is the tree under judgement. */
  scan?: { changedFiles: number; breaches: Gap[]; size?: ChangeSize };
  projectChecks?: ProjectChecks;
  earlier?: EarlierResult[];
  validation?: Pass;
  /** The criteria on the base tree, run again beside `validation` unless the baseline is as fresh. */
  before?: Pass;
  changedIgnored?: string[];
  /** The criteria that have both failed and passed on this tree. */
  flaky?: string[];
  probes?: Probe[];
  probing?: Pass;
  probingBefore?: Pass;
  indexed?: boolean;
  /** The verdicts of the panel that is sitting, encoded so that its other seats cannot come across them. */
  sealed: Partial<Record<SeatRole, string>>;
  /** The seats of that panel whose blockers' scripts have yet to run, and those that were asked once more. */
  scriptsDue?: SeatRole[];
  askedAgain?: SeatRole[];
  scripts?: Script[];
  votes: Partial<Record<Panel, Vote[]>>;
  refusal?: Refusal;
  halt?: Halt;
}

/** What goes with a plan when it is set aside. */
const RESULTS_OF_PLAN = [
  "plan",
  "baseline",
  "validation",
  "before",
  "changedIgnored",
  "flaky",
  "probing",
  "probingBefore",
  "indexed",
] as const;

/** What an event reports, to be noted down. What follows from it is the machine's to decide. */
export function changesBy(event: ForgeEvent, context: ForgeContext): Partial<ForgeContext> {
  const { kind, settings, notes, discoveryGaps, drafts, correction, scan, votes } = context;
  switch (event.type) {
    case "run.started": {
      const { type: _, ...start } = event;
      const notes = start.inherited.notes ?? {};
      return { ...start, leftovers: {}, notes, discoveryGaps: [], drafts: 0, sealed: {}, votes: {} };
    }
    // These name their fields as the context does.
    case "run.halted":
    case "work.started":
    case "work.finished":
    case "seats.filled":
    case "project.checked":
    case "probes.proposed":
    case "refusal.raised": {
      const { type: _, ...fields } = event;
      return fields;
    }
    case "run.resumed":
      return {
        // A halt is only written after the controls were checked, so a change since then is the user's.
        controls: context.halt && context.controls ? event.controls : context.controls,
        uncountedDrafts: kind === "prove" && correction && !context.plan ? drafts : context.uncountedDrafts,
        halt: undefined,
        settings: event.settings,
        tree: scan ? context.tree : event.tree,
      };
    case "repository.inventoried":
      return { notes: { ...notes, inventory: event.note } };
    case "codebase.analysed":
      return { notes: { ...notes, analysis: event.note } };
    case "documentation.researched":
      return { notes: { ...notes, research: event.note }, discoveryGaps: [...discoveryGaps, ...event.unresolved] };
    case "skills.ranked": {
      const { note, found, required } = event;
      const reason = `${found} skills match the task, and at least ${required} are required`;
      const gaps = found < required ? [missing("skills", reason, note)] : [];
      return { notes: { ...notes, skills: note, skillsFound: found }, discoveryGaps: [...discoveryGaps, ...gaps] };
    }
    case "plan.drafted":
      return { drafts: drafts + 1, plan: event.plan, probes: event.probes, correction: undefined };
    case "plan.rejected":
      return {
        drafts: drafts + 1,
        correction: { faults: event.faults.map((one) => failure("plan", one, event.path)) },
      };
    case "plan.shelved": {
      const cleared = Object.fromEntries(RESULTS_OF_PLAN.map((key) => [key, undefined]));
      return { ...cleared, correction: { faults: correction?.faults ?? [], folder: event.folder } };
    }
    case "review.carriedOver": {
      const plan = context.inherited.frozen?.votes;
      return { baseline: event.baseline, votes: kind === "forge" ? { ...votes, plan } : votes };
    }
    case "consent.given":
      return { settings: { ...settings, options: { ...settings.options, planAgreed: true } } };
    case "baseline.ran":
      return { baseline: event.pass };
    case "diff.scanned":
      return {
        tree: event.tree,
        scan: { changedFiles: event.changedFiles, breaches: event.breaches, size: event.size },
      };
    case "diff.rescanned":
      return { scan: scan && { ...scan, breaches: event.breaches } };
    case "criteria.ran":
      return { validation: event.pass, before: event.before, changedIgnored: event.changedIgnored, flaky: event.flaky };
    case "probes.ran":
      return { probing: event.pass, probingBefore: event.before };
    case "evidence.indexed":
      return { indexed: true };
    case "seat.answered": {
      const scriptsDue = event.hasScripts ? [...(context.scriptsDue ?? []), event.role] : context.scriptsDue;
      return { sealed: { ...context.sealed, [event.role]: event.sealed }, scriptsDue };
    }
    case "scripts.ran":
      return afterScripts(context, event.scripts);
    case "checks.requested":
      return askingProver(context, "judge", [missing("judge", event.request)]);
    case "panel.closed":
      return { sealed: {}, askedAgain: undefined, votes: { ...votes, [event.panel]: event.votes } };
    default:
      return {};
  }
}

/** A seat whose script did not fail may have been mistaken, so its answer is taken back, once. */
function afterScripts({ scripts = [], askedAgain, sealed }: ForgeContext, ran: Script[]): Partial<ForgeContext> {
  const standing = { ...sealed };
  for (const { role, result } of ran) {
    if (result.status !== "PASS" || askedAgain?.includes(role)) continue;
    askedAgain = [...(askedAgain ?? []), role];
    delete standing[role];
  }
  return { scripts: [...scripts, ...ran], scriptsDue: undefined, askedAgain, sealed: standing };
}

export function askingProver({ drafts }: ForgeContext, cause: "judge" | "failure", gaps: Gap[]): Partial<ForgeContext> {
  return { proverRequest: { cause, gaps, drafts }, uncountedDrafts: drafts };
}

export function attemptOf(context: ForgeContext): number {
  return context.inherited.history.length + 1;
}

/** The plan, for steps that the machine only orders once there is one. */
export function planOf(context: ForgeContext): Plan {
  if (!context.plan) throw new Error("The run has no plan yet");
  return context.plan;
}

export function probeId(index: number): string {
  return `PROBE-${index + 1}`;
}
