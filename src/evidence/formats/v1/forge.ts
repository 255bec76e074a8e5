import { isDeepStrictEqual } from "node:util";
import type { ForgeContext } from "../../../../machines/forge/context.ts";
import type { Facts } from "../facts.ts";
import {
  baselineFaults,
  engineRefusal,
  failingCriteria,
  failingProbes,
  meetsOwnMinimum,
  panelRefusal,
  seatsOf,
  tallyHolds,
  voidPanelRefusal,
} from "./judging.ts";
import { forgeEventSchema, type StoredEvent, type StoredPanel, type StoredRefusal } from "./schemas.ts";

type EventType = StoredEvent["type"];
type EventOf<Type extends EventType> = Extract<StoredEvent, { type: Type }>;

const DISCOVERY: EventType[] = [
  "repository.inventoried",
  "codebase.analysed",
  "documentation.researched",
  "skills.ranked",
];
const DRAFTING: EventType[] = ["plan.drafted", "plan.rejected"];
const AT_ANY_POINT: EventType[] = ["run.halted", "run.resumed", "run.abandoned", "agent.noData", "refusal.raised"];
const MOST_CORRECTIONS = 2;

/** Undefined unless the first event starts a run. */
export function readForge(stored: readonly unknown[]): Facts<ForgeContext, StoredEvent> | undefined {
  const { data: start } = forgeEventSchema.safeParse(stored[0]);
  if (start?.type !== "run.started") return undefined;
  const fold = new ForgeFold(start);
  const events: StoredEvent[] = [start];
  for (const next of stored.slice(1)) {
    const { data: event } = forgeEventSchema.safeParse(next);
    if (!event || !fold.take(event)) break;
    events.push(event);
  }
  return { status: fold.status, context: fold.context, events };
}

/** Each step of a forge names the events that may follow it, so a run completes only by way of every step. */
class ForgeFold {
  status: Facts["status"] = "IN_PROGRESS";
  readonly context: ForgeContext;
  private awaited: EventType[];
  private panel: StoredPanel = "plan";

  constructor(first: EventOf<"run.started">) {
    const { type: _, ...start } = first;
    const { notes } = start.inherited;
    this.context = { ...start, notes: { ...notes }, discoveryGaps: [], drafts: 0, sealed: {}, votes: {} };
    this.awaited = notes ? DRAFTING : DISCOVERY;
  }

  take(event: StoredEvent): boolean {
    const allowed: Partial<Record<Facts["status"], EventType[]>> = {
      IN_PROGRESS: [...AT_ANY_POINT, ...this.awaited],
      HALTED: ["run.resumed", "run.abandoned"],
    };
    const awaited = allowed[this.status]?.includes(event.type) && this.follow(event);
    if (awaited) this.awaited = awaited;
    return Boolean(awaited);
  }

  /** Records the event. Returns what may come next, or false if it could not have happened. */
  private follow(event: StoredEvent): EventType[] | false {
    const { context } = this;
    if ("leftovers" in event && event.leftovers) context.leftovers = event.leftovers;
    switch (event.type) {
      case "run.started":
        return false;
      case "agent.noData":
        return this.awaited;
      case "run.halted":
        this.status = "HALTED";
        context.halt = event.halt;
        return this.awaited;
      case "run.resumed":
        this.status = "IN_PROGRESS";
        if (context.halt && context.controls) context.controls = event.controls;
        if (!context.scan) context.tree = event.tree;
        context.halt = undefined;
        context.settings = event.settings;
        return this.awaited;
      case "repository.inventoried":
        context.notes.inventory = event.note;
        return this.afterDiscovering(event.type);
      case "codebase.analysed":
        context.notes.analysis = event.note;
        return this.afterDiscovering(event.type);
      case "documentation.researched":
        context.notes.research = event.note;
        context.discoveryGaps.push(...event.unresolved);
        return this.afterDiscovering(event.type);
      case "skills.ranked":
        context.notes.skills = event.note;
        if (event.found < event.required) {
          const reason = `${event.found} skills match the task, and at least ${event.required} are required`;
          context.discoveryGaps.push({ id: "skills", status: "MISSING", citation: event.note, reason });
        }
        return this.afterDiscovering(event.type);
      case "plan.drafted":
        context.drafts += 1;
        context.plan = event.plan;
        context.correction = undefined;
        return isDeepStrictEqual(context.inherited.frozen?.plan.contract, event.plan.contract)
          ? ["review.carriedOver"]
          : ["consent.given"];
      case "plan.rejected":
        context.drafts += 1;
        return this.sendPlanBack(
          event.faults.map((reason) => ({ id: "plan", status: "FAIL", citation: event.path, reason })),
        );
      case "plan.shelved":
        context.plan = undefined;
        context.baseline = undefined;
        if (context.correction) context.correction.folder = event.folder;
        return DRAFTING;
      case "review.carriedOver":
        context.baseline = event.baseline;
        context.votes.plan = context.inherited.frozen?.votes;
        return (
          baselineFaults(context).length === 0 && tallyHolds("plan", context.votes.plan) && this.afterPanel("plan")
        );
      case "consent.given":
        context.settings.options.planAgreed = true;
        return ["baseline.ran"];
      case "baseline.ran": {
        context.baseline = event.pass;
        context.tree = event.tree;
        const faults = baselineFaults(context);
        return faults.length > 0 ? this.sendPlanBack(faults) : this.seat("plan");
      }
      case "work.started":
        context.controls = event.controls;
        return ["work.finished"];
      case "work.finished":
        return ["diff.scanned"];
      case "diff.scanned":
        return this.afterScan(event);
      case "criteria.ran": {
        context.validation = event.pass;
        const gaps = failingCriteria(context);
        if (gaps.length === 0) return ["probes.proposed"];
        const summary = `${gaps.length} of ${context.plan?.contract.criteria.length} criteria did not pass.`;
        return this.refuse(engineRefusal("criteria", "validation", event.pass.setupFailure ?? summary, gaps));
      }
      case "probes.proposed":
        context.probes = event.probes;
        return event.probes.length > 0 ? ["probes.ran"] : ["evidence.indexed"];
      case "probes.ran":
        context.probing = event.pass;
        return failingProbes(context).length > 0 ? this.seat("appeal") : ["evidence.indexed"];
      case "evidence.indexed":
        context.indexed = true;
        return this.seat("consensus");
      case "panel.opened":
        return ["seat.answered"];
      case "seat.answered":
        if (!seatsOf(this.panel).includes(event.role) || event.role in context.sealed) return false;
        context.sealed[event.role] = event.sealed;
        return Object.keys(context.sealed).length < 3 ? this.awaited : ["panel.closed"];
      case "panel.closed":
        return event.panel === this.panel && this.closePanel(event);
      case "refusal.raised":
        return this.refuse(event.refusal);
      case "run.refused":
        return this.end("REFUSED");
      case "run.abandoned":
        return this.end("ABANDONED");
      case "run.completed":
        return meetsOwnMinimum(context) && this.end("COMPLETE");
    }
  }

  private afterDiscovering(done: EventType): EventType[] {
    const rest = this.awaited.filter((type) => type !== done);
    const gaps = this.context.discoveryGaps;
    if (rest.length > 0) return rest;
    if (gaps.length === 0) return DRAFTING;
    const phase = gaps.every(({ id }) => id === "skills") ? "skill-enrichment" : "documentation-research";
    return this.refuse(engineRefusal("discovery", phase, "Discovery did not find what the task needs.", gaps));
  }

  private sendPlanBack(faults: StoredRefusal["gaps"]): EventType[] {
    const { settings, drafts, baseline } = this.context;
    this.context.correction = { faults };
    if (settings.options.planFile === undefined && drafts <= MOST_CORRECTIONS) return ["plan.shelved"];
    return this.refuse(
      baseline
        ? engineRefusal("plan", "plan-review", "The plan's criteria do not tell before from after.", faults)
        : engineRefusal("plan", "planning", "The plan cannot be accepted.", faults),
    );
  }

  private afterScan({ tree, changedFiles, breaches }: EventOf<"diff.scanned">): EventType[] {
    this.context.tree = tree;
    this.context.scan = { changedFiles, breaches };
    if (breaches.length === 0 && changedFiles > 0) return ["criteria.ran"];
    const summary =
      breaches.length > 0
        ? "The change touches what it must not."
        : "Nothing was changed, and an empty diff never completes.";
    return this.refuse(engineRefusal("diff", "execute", summary, breaches));
  }

  private seat(panel: StoredPanel): EventType[] {
    this.panel = panel;
    return ["panel.opened"];
  }

  private closePanel({ panel, votes, tree, changed }: EventOf<"panel.closed">): EventType[] {
    const { context } = this;
    context.sealed = {};
    if (tree !== context.tree) return this.refuse(voidPanelRefusal(panel, changed));
    context.votes[panel] = votes;
    return tallyHolds(panel, votes) ? this.afterPanel(panel) : this.refuse(panelRefusal(context, panel, votes));
  }

  private afterPanel(panel: StoredPanel): EventType[] {
    if (panel === "appeal") return ["evidence.indexed"];
    if (panel === "consensus") return this.seat("quorum");
    if (panel === "quorum") return ["run.completed"];
    const { mode, inherited, settings } = this.context;
    const executes = inherited.frozen ? mode === "remediate" : !settings.options.workIsDone;
    return executes ? ["work.started"] : ["diff.scanned"];
  }

  private refuse(refusal: StoredRefusal): EventType[] {
    this.context.refusal = refusal;
    return ["run.refused"];
  }

  private end(status: Facts["status"]): EventType[] {
    this.status = status;
    return [];
  }
}
