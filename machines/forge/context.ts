import { produce } from "immer";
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

/** Notes down what an event reports. What follows from it is the machine's to decide. */
export function record(context: ForgeContext, event: ForgeEvent): ForgeContext {
  if (event.type === "run.started") {
    const { type: _, ...start } = event;
    const notes = start.inherited.notes ?? {};
    return { ...start, leftovers: {}, notes, discoveryGaps: [], drafts: 0, sealed: {}, votes: {} };
  }
  return produce(context, (draft: ForgeContext) => {
    switch (event.type) {
      // These name their fields as the context does.
      case "run.halted":
      case "work.started":
      case "work.finished":
      case "seats.filled":
      case "project.checked":
      case "probes.proposed":
      case "refusal.raised": {
        const { type: _, ...fields } = event;
        Object.assign(draft, fields);
        break;
      }
      case "run.resumed":
        // A halt is only written after the controls were checked, so a change since then is the user's.
        if (draft.halt && draft.controls) draft.controls = event.controls;
        if (draft.kind === "prove" && draft.correction && !draft.plan) draft.uncountedDrafts = draft.drafts;
        draft.halt = undefined;
        draft.settings = event.settings;
        if (!draft.scan) draft.tree = event.tree;
        break;
      case "repository.inventoried":
        draft.notes.inventory = event.note;
        break;
      case "codebase.analysed":
        draft.notes.analysis = event.note;
        break;
      case "documentation.researched":
        draft.notes.research = event.note;
        draft.discoveryGaps.push(...event.unresolved);
        break;
      case "skills.ranked":
        Object.assign(draft.notes, { skills: event.note, skillsFound: event.found });
        if (event.found < event.required) {
          const reason = `${event.found} skills match the task, and at least ${event.required} are required`;
          draft.discoveryGaps.push({ id: "skills", status: "MISSING", citation: event.note, reason });
        }
        break;
      case "plan.drafted":
        draft.drafts += 1;
        Object.assign(draft, { plan: event.plan, probes: event.probes, correction: undefined });
        break;
      case "plan.rejected":
        draft.drafts += 1;
        draft.correction = { faults: event.faults.map((reason) => failure("plan", reason, event.path)) };
        break;
      case "plan.shelved":
        for (const key of RESULTS_OF_PLAN) draft[key] = undefined;
        draft.correction = { faults: draft.correction?.faults ?? [], folder: event.folder };
        break;
      case "review.carriedOver":
        draft.baseline = event.baseline;
        if (context.kind === "forge") draft.votes.plan = context.inherited.frozen?.votes;
        break;
      case "consent.given":
        draft.settings.options.planAgreed = true;
        break;
      case "baseline.ran":
        draft.baseline = event.pass;
        break;
      case "diff.scanned":
        draft.tree = event.tree;
        draft.scan = { changedFiles: event.changedFiles, breaches: event.breaches, size: event.size };
        break;
      case "diff.rescanned":
        if (draft.scan) draft.scan.breaches = event.breaches;
        break;
      case "criteria.ran": {
        const { pass, before, changedIgnored, flaky } = event;
        Object.assign(draft, { validation: pass, before, changedIgnored, flaky });
        break;
      }
      case "probes.ran":
        Object.assign(draft, { probing: event.pass, probingBefore: event.before });
        break;
      case "evidence.indexed":
        draft.indexed = true;
        break;
      case "seat.answered":
        draft.sealed[event.role] = event.sealed;
        if (event.hasScripts) (draft.scriptsDue ??= []).push(event.role);
        break;
      case "scripts.ran":
        recordScripts(draft, event.scripts);
        break;
      case "checks.requested": {
        const gap: Gap = { id: "judge", status: "MISSING", citation: "", reason: event.request };
        draft.proverRequest = { cause: "judge", gaps: [gap], drafts: draft.drafts };
        draft.uncountedDrafts = draft.drafts;
        break;
      }
      case "panel.closed":
        Object.assign(draft, { sealed: {}, askedAgain: undefined });
        draft.votes[event.panel] = event.votes;
        break;
      default:
    }
  });
}

/** A seat whose script did not fail may have been mistaken, so its answer is taken back, once. */
function recordScripts(draft: ForgeContext, scripts: Script[]): void {
  draft.scripts = [...(draft.scripts ?? []), ...scripts];
  draft.scriptsDue = undefined;
  for (const { role, result } of scripts) {
    if (result.status !== "PASS" || draft.askedAgain?.includes(role)) continue;
    (draft.askedAgain ??= []).push(role);
    delete draft.sealed[role];
  }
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
