// Events for forge and prove, and every way in which a machine takes them.
import { getShortestPaths, getStateNodes } from "xstate/graph";
import { forgeEventSchema } from "../../machines/forge/events.ts";
import { engineRefusal } from "../../machines/forge/refusals.ts";
import { contractSchema } from "../../machines/schemas/plan.ts";
import { FINAL_SEATS, FORGE_ROLES } from "../../machines/schemas/roles.ts";
import { approvalOf, seatsOf } from "../../machines/tallies.ts";
import { advance, statusOf } from "../../machines/workflow.ts";

export const tree = "tree";
export const settings = {
  config: {},
  cast: Object.fromEntries(FORGE_ROLES.map((role) => [role, "claude"])),
  options: {},
};
const criteria = ["change", "preserve"].map((kind) => ({ id: kind, claim: kind, kind, run: "./app" }));
export const plan = { path: "plan.md", hash: "", contract: contractSchema.parse({ criteria }), amendments: [] };
export const probes = [{ claim: "More", run: "./app" }];
export const gap = { id: "x", status: "FAIL", citation: "", reason: "" };

const pass = (statuses) => ({
  results: Object.entries(statuses).map(([id, status]) => ({ id, status, reason: "", capture: "" })),
});
export const baseline = pass({ change: "FAIL", preserve: "PASS" });
const passing = pass({ change: "PASS", preserve: "PASS" });
const ran = (type, statuses) => ({ type, pass: pass(statuses) });
export const votes = (panel, ...changes) =>
  seatsOf(panel).map((role, index) => ({ role, backend: "claude", verdict: approvalOf(panel), ...changes[index] }));
export const closed = (panel, ...changes) => ({
  type: "panel.closed",
  panel,
  votes: votes(panel, ...changes),
  tree,
});
export const scanned = (changedFiles, { breaches = [], lines = 1, paths = ["app"] } = {}) => ({
  type: "diff.scanned",
  tree,
  changedFiles,
  breaches,
  size: { paths, lines },
});
export const started = (kind, mode, inherited = {}) => ({
  type: "run.started",
  kind,
  task: "task",
  mode,
  settings,
  base: { tree, commit: null },
  tree,
  inherited: { history: [], probes: [], dissent: [], spentUsd: 0, ...inherited },
});

const no = { verdict: "BLOCK" };
const critical = { blockers: [{ severity: "critical", summary: "Bad", citation: "" }] };
const checked = (regressions = [], earlier = []) => ({
  type: "project.checked",
  projectChecks: { checks: [{ name: "tests", run: "", capture: "", sandboxed: true, regressions }], lostLockfiles: [] },
  earlier,
});
const regression = {
  change: "failed",
  tests: { count: 1, names: [] },
  withBaseTests: false,
  excusedBy: [],
  capture: "",
};

/** No run in which one of these happens may complete. */
export function fatalEvents(panels) {
  return {
    "an empty diff": scanned(0),
    "a breach": scanned(1, { breaches: [gap] }),
    "a broken test": checked([regression]),
    "a deleted test": checked([{ ...regression, change: "gone", excusedBy: ["a.test.js"] }]),
    "an earlier criterion": checked([], [{ claim: "", id: "1/a", status: "FAIL", reason: "", capture: "" }]),
    "a failing criterion": ran("criteria.ran", { change: "FAIL", preserve: "PASS" }),
    "a criterion left out": ran("criteria.ran", { change: "PASS" }),
    "a pass on both trees": { type: "criteria.ran", pass: passing, before: passing },
    "a refusal": { type: "refusal.raised", refusal: engineRefusal("stale", "", "") },
    ...Object.fromEntries(
      panels.flatMap((panel) => [
        [`${panel} against`, panel === "quorum" ? closed(panel, no, no) : closed(panel, no)],
        [`${panel} critical`, closed(panel, critical)],
        [`${panel} short`, { ...closed(panel), votes: votes(panel).slice(1) }],
      ]),
    ),
  };
}

export function ordinaryEvents(panels) {
  return {
    "bad draft": { type: "plan.rejected", path: "", faults: ["Bad"] },
    shelf: { type: "plan.shelved", folder: "" },
    "carried over": { type: "review.carriedOver", baseline },
    baseline: ran("baseline.ran", { change: "FAIL", preserve: "PASS" }),
    "idle baseline": ran("baseline.ran", { change: "PASS", preserve: "PASS" }),
    "broken baseline": ran("baseline.ran", { change: "FAIL", preserve: "FAIL" }),
    handover: { type: "work.started", controls: {} },
    work: { type: "work.finished" },
    diff: scanned(1),
    checks: checked(),
    criteria: ran("criteria.ran", { change: "PASS", preserve: "PASS" }),
    "probe passed": ran("probes.ran", { "PROBE-1": "PASS" }),
    "probe failed": ran("probes.ran", { "PROBE-1": "FAIL" }),
    index: { type: "evidence.indexed" },
    open: { type: "panel.opened" },
    ...Object.fromEntries(
      FINAL_SEATS.map((role) => [role, { type: "seat.answered", panel: "plan", role, sealed: "" }]),
    ),
    ...Object.fromEntries(panels.map((panel) => [panel, closed(panel)])),
    completed: { type: "run.completed" },
    refused: { type: "run.refused" },
    halted: { type: "run.halted", halt: { reasons: [], next: "" } },
    abandoned: { type: "run.abandoned", reason: "" },
  };
}

/** Of the drafts, only those that count towards the limit make a difference. */
function noted({ settings, drafts, uncountedDrafts = 0, ...rest }) {
  return {
    ...rest,
    correction: undefined,
    options: settings?.options,
    drafts: drafts - uncountedDrafts,
    isFirst: drafts === 1,
  };
}

export function explore(workflow, events) {
  const names = new Map(Object.entries(events).map(([name, event]) => [forgeEventSchema.parse(event), name]));
  const paths = getShortestPaths(workflow.machine, {
    events: (snapshot) => (snapshot.status === "done" ? [] : [...names.keys()].filter((event) => snapshot.can(event))),
    // Runs that differ in anything the machine has noted stay apart, unless they can no longer complete.
    serializeState: ({ value, context }) =>
      JSON.stringify([value, context.refusal || context.halt ? null : noted(context)]),
  }).map(({ state, steps }) => ({ state, names: steps.slice(1).map(({ event }) => names.get(event)) }));
  const reached = new Set(paths.flatMap(({ state }) => state._nodes.map(({ id }) => id)));
  return {
    paths,
    completions: paths.filter(({ state }) => statusOf(state) === "COMPLETE").map((path) => path.names.join(",")),
    unreached: getStateNodes(workflow.machine)
      .filter(({ id, type }) => type !== "history" && !reached.has(id))
      .map(({ key }) => key),
    /** The causes of the refusals that this event brings about, from every state that takes it. */
    causesAfter: (name) => {
      const event = forgeEventSchema.parse(events[name]);
      const open = paths.filter(({ state }) => state.matches("working") && !state.context.refusal && state.can(event));
      return [...new Set(open.flatMap(({ state }) => advance(workflow, state, event).context.refusal?.cause ?? []))];
    },
  };
}
