import { describe, expect, it } from "vitest";
import { forgeEventSchema } from "../../machines/forge/events.ts";
import { forge } from "../../machines/forge/machine.ts";
import { advance, phasesOf } from "../../machines/workflow.ts";
import {
  baseline,
  closed,
  explore,
  fatalEvents,
  gap,
  ordinaryEvents,
  plan,
  probes,
  settings,
  started,
  tree,
  votes,
} from "./paths.ts";

const PANELS = ["plan", "appeal", "consensus", "quorum"] as const;

const EVENTS = {
  ...fatalEvents(PANELS),
  "a missing source": { type: "documentation.researched", note: "", unresolved: [gap] },
  "too few skills": { type: "skills.ranked", note: "", found: 0, required: 1 },
  "builtin seats": closed("consensus", { backend: "builtin" }),
  "a prove": started("prove", "forge"),
  ...ordinaryEvents(PANELS),
  start: started("forge", "forge"),
  recheck: started("forge", "recheck", { notes: {}, frozen: { plan, baseline, votes: votes("plan") } }),
  inventory: { type: "repository.inventoried", note: "" },
  analysis: { type: "codebase.analysed" },
  research: { type: "documentation.researched", note: "", unresolved: [] },
  skills: { type: "skills.ranked", note: "", found: 0, required: 0 },
  draft: { type: "plan.drafted", plan },
  consent: { type: "consent.given" },
  "no probe": { type: "probes.proposed", probes: [] },
  probe: { type: "probes.proposed", probes },
};
// Under this setting no change is small enough to do without a seat.
for (const name of ["start", "recheck"]) EVENTS[name].settings = { ...settings, config: { assurance: "independent" } };

const { paths, completions, unreached, causesAfter } = explore(forge, EVENTS);

describe("the forge's generated paths", () => {
  it("reach every state but those that only a blocker's script or a quick run needs", () => {
    expect(new Set(unreached)).toEqual(new Set(["seating", "demonstrating"]));
  });

  it("have the eleven phases", () => {
    expect(phasesOf(forge.machine).map(({ number }) => number)).toEqual("1 2 2.5 3 4 5 6 7 8 9 10".split(" "));
  });

  it("complete only through every guard, in order", () => {
    const oracles = "open,(oracle-auditor-\\d,){3}";
    const correction = "(bad draft|draft,consent,(idle|broken) baseline),shelf,";
    const reviewed = `start,((inventory|analysis|research|skills),){4}(${correction}){0,2}draft,consent,baseline,${oracles}plan,handover,work`;
    const carried = "recheck,(bad draft,shelf,){0,2}draft,carried over";
    const probing = `no probe|probe,probe passed|probe,probe failed,${oracles}appeal`;
    const sound = new RegExp(
      `^(${reviewed}|${carried}),diff,checks,criteria,(${probing}),index,open,(reviewer-.,){3}consensus,${oracles}quorum,completed$`,
    );
    // Two ways to begin, three counts of drafts, and three ways past the probes.
    expect(completions.length).toBeGreaterThanOrEqual(2 * 3 * 3);
    for (const names of completions) expect(names).toMatch(sound);
  });

  it.each([
    ["a missing source", "discovery"],
    ["bad draft", "plan"],
    ["idle baseline", "plan"],
    ["an empty diff", "diff"],
    ["a failing criterion", "criteria"],
    ["criteria", "checks"],
    ["appeal against", "probe"],
    ["quorum against", "panel"],
  ])("give a refusal after %s its own cause, %s", (name, cause) => {
    expect(causesAfter(name)).toEqual([cause]);
  });

  it("tell the planner which criterion its baseline faulted", () => {
    const { state } = paths.find(({ names }) => names.at(-1) === "idle baseline");
    expect(state.context.correction.faults).toMatchObject([{ id: "change" }]);
  });

  it("refuse a plan for the faults of its last baseline", () => {
    const { state } = paths.find(
      ({ names }) => names.filter((name) => name === "bad draft").length === 2 && names.at(-1) === "consent",
    );
    const { refusal } = advance(forge, state, forgeEventSchema.parse(EVENTS["idle baseline"])).context;
    expect(refusal.gaps).toMatchObject([{ id: "change" }]);
  });

  it("come back from a halt to the very state that they left", () => {
    const [halt, resumption] = [EVENTS.halted, { type: "run.resumed", settings, controls: {}, tree }].map((event) =>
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
      value.working === "completion-gate" && names.includes("appeal") && !names.includes("builtin seats"),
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
