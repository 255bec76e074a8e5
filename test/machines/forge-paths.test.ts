import { describe, expect, it } from "vitest";
import { getShortestPaths, getStateNodes } from "xstate/graph";
import { forgeEventSchema } from "../../machines/forge/events.ts";
import { forge } from "../../machines/forge/machine.ts";
import { engineRefusal } from "../../machines/forge/refusals.ts";
import { contractSchema } from "../../machines/schemas/plan.ts";
import { FINAL_SEATS, FORGE_ROLES } from "../../machines/schemas/roles.ts";
import { approvalOf, seatsOf } from "../../machines/tallies.ts";
import { advance, phasesOf, statusOf } from "../../machines/workflow.ts";

const PANELS = ["plan", "appeal", "consensus", "quorum"] as const;
const tree = "tree";
const settings = { config: {}, cast: Object.fromEntries(FORGE_ROLES.map((role) => [role, "claude"])), options: {} };
const criteria = ["change", "preserve"].map((kind) => ({ id: kind, claim: kind, kind, run: "./app" }));
const plan = { path: "plan.md", hash: "", contract: contractSchema.parse({ criteria }), amendments: [] };

const pass = (statuses) => ({
  results: Object.entries(statuses).map(([id, status]) => ({ id, status, reason: "", capture: "" })),
});
const ran = (type, statuses) => ({ type, pass: pass(statuses), leftovers: {}, tree });
const votes = (panel, ...changes) =>
  seatsOf(panel).map((role, index) => ({ role, backend: "claude", verdict: approvalOf(panel), ...changes[index] }));
const closed = (panel, ...changes) => ({
  type: "panel.closed",
  panel,
  votes: votes(panel, ...changes),
  tree,
  changed: [],
});
const scanned = (changedFiles, breaches = []) => ({
  type: "diff.scanned",
  tree,
  leftovers: {},
  changedFiles,
  breaches,
});
const started = (mode, inherited = {}) => ({
  type: "run.started",
  task: "task",
  mode,
  settings,
  base: { tree, commit: null },
  tree,
  leftovers: {},
  inherited: { history: [], probes: [], dissent: [], spentUsd: 0, ...inherited },
});

const gap = { id: "x", status: "FAIL", citation: "", reason: "" };
const baseline = pass({ change: "FAIL", preserve: "PASS" });
const no = { verdict: "BLOCK" };
const critical = { blockers: [{ severity: "critical", summary: "Bad", citation: "" }] };

/** No run in which one of these happens may complete. */
const FATAL = {
  "a missing source": { type: "documentation.researched", note: "", unresolved: [gap] },
  "too few skills": { type: "skills.ranked", note: "", found: 0, required: 1 },
  "an empty diff": scanned(0),
  "a breach": scanned(1, [gap]),
  "a failing criterion": ran("criteria.ran", { change: "FAIL", preserve: "PASS" }),
  "a criterion left out": ran("criteria.ran", { change: "PASS" }),
  "a refusal": { type: "refusal.raised", refusal: engineRefusal("stale", "", "") },
  "builtin reviewers": closed("consensus", { backend: "builtin" }),
  ...Object.fromEntries(
    PANELS.flatMap((panel) => [
      [`${panel} against`, panel === "quorum" ? closed(panel, no, no) : closed(panel, no)],
      [`${panel} critical`, closed(panel, critical)],
      [`${panel} void`, { ...closed(panel), tree: "another" }],
      [`${panel} short`, { ...closed(panel), votes: votes(panel).slice(1) }],
    ]),
  ),
};

const OTHER = {
  start: started("forge"),
  recheck: started("recheck", { notes: {}, frozen: { plan, baseline, votes: votes("plan") } }),
  inventory: { type: "repository.inventoried", note: "" },
  analysis: { type: "codebase.analysed" },
  research: { type: "documentation.researched", note: "", unresolved: [] },
  skills: { type: "skills.ranked", note: "", found: 0, required: 0 },
  draft: { type: "plan.drafted", plan },
  "bad draft": { type: "plan.rejected", path: "", faults: ["Bad"] },
  shelf: { type: "plan.shelved", folder: "" },
  "carried over": { type: "review.carriedOver", baseline },
  consent: { type: "consent.given", by: "prompt" },
  baseline: ran("baseline.ran", { change: "FAIL", preserve: "PASS" }),
  "idle baseline": ran("baseline.ran", { change: "PASS", preserve: "PASS" }),
  "broken baseline": ran("baseline.ran", { change: "FAIL", preserve: "FAIL" }),
  handover: { type: "work.started", controls: {} },
  work: { type: "work.finished" },
  diff: scanned(1),
  criteria: ran("criteria.ran", { change: "PASS", preserve: "PASS" }),
  "no probe": { type: "probes.proposed", probes: [] },
  probe: { type: "probes.proposed", probes: [{ claim: "More", run: "./app" }] },
  "probe passed": ran("probes.ran", { "PROBE-1": "PASS" }),
  "probe failed": ran("probes.ran", { "PROBE-1": "FAIL" }),
  index: { type: "evidence.indexed" },
  open: { type: "panel.opened" },
  ...Object.fromEntries(FINAL_SEATS.map((role) => [role, { type: "seat.answered", panel: "plan", role, sealed: "" }])),
  ...Object.fromEntries(PANELS.map((panel) => [panel, closed(panel)])),
  completed: { type: "run.completed" },
  refused: { type: "run.refused" },
  halted: { type: "run.halted", halt: { reasons: [], next: "" } },
  abandoned: { type: "run.abandoned", reason: "" },
};

const NAMES = new Map(
  Object.entries({ ...FATAL, ...OTHER }).map(([name, event]) => [forgeEventSchema.parse(event), name]),
);

const paths = getShortestPaths(forge.machine, {
  events: (snapshot) => (snapshot.status === "done" ? [] : [...NAMES.keys()].filter((event) => snapshot.can(event))),
  // Runs that differ in anything the machine has noted stay apart, unless they can no longer complete.
  serializeState: ({ value, context }) =>
    JSON.stringify([
      value,
      context.refusal || context.halt ? null : { ...context, settings: context.settings?.options },
    ]),
}).map(({ state, steps }) => ({ state, names: steps.slice(1).map(({ event }) => NAMES.get(event)) }));

const completions = paths.filter(({ state }) => statusOf(state) === "COMPLETE");

/** The causes of the refusals that this event brings about, from every state that takes it. */
function causesAfter(name) {
  const [event] = [...NAMES].find(([, other]) => other === name);
  const open = paths.filter(({ state }) => state.matches("working") && !state.context.refusal && state.can(event));
  return [...new Set(open.flatMap(({ state }) => advance(forge, state, event).context.refusal?.cause ?? []))];
}

describe("the forge's generated paths", () => {
  it("reach every state", () => {
    const reached = new Set(paths.flatMap(({ state }) => state._nodes.map(({ id }) => id)));
    const missed = getStateNodes(forge.machine).filter(({ id, type }) => type !== "history" && !reached.has(id));
    expect(missed.map(({ id }) => id)).toEqual([]);
    expect(
      phasesOf(forge.machine)
        .map(({ number }) => number)
        .join(" "),
    ).toBe("1 2 2.5 3 4 5 6 7 8 9 10");
  });

  it("complete only through every guard, in order", () => {
    const oracles = "open,(oracle-auditor-\\d,){3}";
    const correction = "(bad draft|draft,consent,(idle|broken) baseline),shelf,";
    const reviewed = `start,((inventory|analysis|research|skills),){4}(${correction}){0,2}draft,consent,baseline,${oracles}plan,handover,work`;
    const carried = "recheck,(bad draft,shelf,){0,2}draft,carried over";
    const probes = `no probe|probe,probe passed|probe,probe failed,${oracles}appeal`;
    const sound = new RegExp(
      `^(${reviewed}|${carried}),diff,criteria,(${probes}),index,open,(reviewer-.,){3}consensus,${oracles}quorum,completed$`,
    );
    // Two ways to begin, three counts of drafts, and three ways past the probes.
    expect(completions.length).toBeGreaterThanOrEqual(2 * 3 * 3);
    for (const { names } of completions) expect(names.join(",")).toMatch(sound);
  });

  it.each([
    ["a missing source", "discovery"],
    ["bad draft", "plan"],
    ["idle baseline", "plan"],
    ["an empty diff", "diff"],
    ["a failing criterion", "criteria"],
    ["appeal against", "probe"],
    ["quorum against", "panel"],
    ["quorum void", "stale"],
  ])("give %s its own cause of refusal, %s", (name, cause) => {
    expect(causesAfter(name)).toEqual([cause]);
  });

  it("tell the planner which criterion its baseline faulted", () => {
    const { state } = paths.find(({ names }) => names.at(-1) === "idle baseline");
    expect(state.context.correction.faults).toMatchObject([{ id: "change" }]);
  });

  it("come back from a halt to the very state that they left", () => {
    const [halt, resumption] = [OTHER.halted, { type: "run.resumed", settings, controls: {}, tree }].map((event) =>
      forgeEventSchema.parse(event),
    );
    const working = new Map(
      paths.filter(({ state }) => state.matches("working")).map(({ state }) => [JSON.stringify(state.value), state]),
    );
    for (const state of working.values()) {
      expect(advance(forge, advance(forge, state, halt), resumption).value).toEqual(state.value);
    }
  });
});

it("the gate takes nobody's word that the earlier guards held", () => {
  const { state } = paths.find(
    ({ state: { value }, names }) =>
      value.working === "completion-gate" && names.includes("appeal") && !names.includes("builtin reviewers"),
  );
  const completes = (change) =>
    forge.machine
      .resolveState({ value: state.value, context: { ...state.context, ...change } })
      .can({ type: "run.completed" });
  expect(completes({})).toBe(true);
  for (const key of ["plan", "baseline", "scan", "validation", "probes", "indexed"])
    expect(completes({ [key]: undefined }), key).toBe(false);
  for (const panel of PANELS)
    expect(completes({ votes: { ...state.context.votes, [panel]: undefined } }), panel).toBe(false);
});
