import { produce } from "immer";
import type { ChangeSize } from "../assurance.ts";
import type { Halt } from "../lifecycle.ts";
import type { Probe } from "../schemas/replies.ts";
import type { SeatRole } from "../schemas/roles.ts";
import type { Panel, Vote } from "../schemas/verdict.ts";
import type { ForgeEvent, ForgeStart } from "./events.ts";
import type { Controls, Gap, Notes, Pass, Plan, Refusal } from "./records.ts";

export interface ForgeContext extends Omit<ForgeStart, "type"> {
  notes: Notes;
  /** What discovery needed and did not find. */
  discoveryGaps: Gap[];
  drafts: number;
  plan?: Plan;
  /** Why the last draft was sent back, and the folder that it and its captures were moved to. */
  correction?: { faults: Gap[]; folder?: string };
  baseline?: Pass;
  /** As they were when execution began. */
  controls?: Controls;
  /** Once this is set, `tree` is the tree under judgement and no longer follows the working tree. */
  scan?: { changedFiles: number; breaches: Gap[]; size?: ChangeSize };
  validation?: Pass;
  probes?: Probe[];
  probing?: Pass;
  indexed?: boolean;
  /** The verdicts of the panel that is sitting, encoded so that its other seats cannot come across them. */
  sealed: Partial<Record<SeatRole, string>>;
  votes: Partial<Record<Panel, Vote[]>>;
  refusal?: Refusal;
  halt?: Halt;
}

/** Notes down what an event reports. What follows from it is the machine's to decide. */
export function record(context: ForgeContext, event: ForgeEvent): ForgeContext {
  if (event.type === "run.started") {
    const { type: _, ...start } = event;
    return { ...start, notes: start.inherited.notes ?? {}, discoveryGaps: [], drafts: 0, sealed: {}, votes: {} };
  }
  return produce(context, (draft: ForgeContext) => {
    switch (event.type) {
      case "run.halted":
        draft.halt = event.halt;
        break;
      case "run.resumed":
        // A halt is only written after the controls were checked, so a change since then is the user's.
        if (draft.halt && draft.controls) draft.controls = event.controls;
        draft.halt = undefined;
        draft.settings = event.settings;
        if (event.leftovers) draft.leftovers = event.leftovers;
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
        draft.notes.skills = event.note;
        if (event.found < event.required) {
          const reason = `${event.found} skills match the task, and at least ${event.required} are required`;
          draft.discoveryGaps.push({ id: "skills", status: "MISSING", citation: event.note, reason });
        }
        break;
      case "plan.drafted":
        draft.drafts += 1;
        draft.plan = event.plan;
        draft.correction = undefined;
        break;
      case "plan.rejected":
        draft.drafts += 1;
        draft.correction = {
          faults: event.faults.map((reason) => ({ id: "plan", status: "FAIL", citation: event.path, reason })),
        };
        break;
      case "plan.shelved":
        draft.plan = undefined;
        draft.baseline = undefined;
        if (draft.correction) draft.correction.folder = event.folder;
        break;
      case "review.carriedOver":
        draft.baseline = event.baseline;
        draft.votes.plan = context.inherited.frozen?.votes;
        break;
      case "consent.given":
        draft.settings.options.consented = true;
        break;
      case "baseline.ran":
        Object.assign(draft, { baseline: event.pass, leftovers: event.leftovers, tree: event.tree });
        break;
      case "work.started":
        draft.controls = event.controls;
        break;
      case "diff.scanned":
        Object.assign(draft, { leftovers: event.leftovers, tree: event.tree });
        draft.scan = { changedFiles: event.changedFiles, breaches: event.breaches };
        break;
      case "criteria.ran":
        Object.assign(draft, { validation: event.pass, leftovers: event.leftovers });
        break;
      case "probes.proposed":
        draft.probes = event.probes;
        break;
      case "probes.ran":
        Object.assign(draft, { probing: event.pass, leftovers: event.leftovers });
        break;
      case "evidence.indexed":
        draft.indexed = true;
        break;
      case "seat.answered":
        draft.sealed[event.role] = event.sealed;
        break;
      case "panel.closed":
        draft.sealed = {};
        // A panel that sat while the tree changed is void: nobody knows what its seats saw.
        if (event.tree === context.tree) draft.votes[event.panel] = event.votes;
        break;
      case "refusal.raised":
        draft.refusal = event.refusal;
        break;
      default:
    }
  });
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
