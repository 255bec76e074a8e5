import { describe, expect, it } from "vitest";
import { prove } from "../../machines/prove/machine.ts";
import {
  baseline,
  closed,
  explore,
  fatalEvents,
  gap,
  ordinaryEvents,
  plan,
  probes,
  scanned,
  settings,
  started,
} from "./paths.ts";

const PANELS = ["judge", "appeal", "consensus", "quorum"] as const;
const frozen = { plan, baseline, votes: [] };

const COMMON = {
  ...fatalEvents(PANELS),
  "a breach of the plan": { type: "diff.rescanned", breaches: [gap] },
  "a builtin judge": closed("judge", { backend: "builtin" }),
  "an upheld probe": closed("judge", { rulings: [{ probe: "PROBE-1", ruling: "defect", reason: "" }] }),
  "a forge": started("forge", "forge"),
  ...ordinaryEvents(PANELS),
  draft: { type: "plan.drafted", plan, probes },
  rescan: { type: "diff.rescanned", breaches: [] },
};

const CORRECTIONS = "((bad draft|draft,(idle|broken) baseline),shelf,){0,2}";
const PROBED = "rescan,criteria,probe (passed|failed),index";
const JUDGED = "open,oracle-auditor-3,judge,completed";
const ORACLES = "open,(oracle-auditor-\\d,){3}";

function expectOnly(completions, pattern, least) {
  expect(completions.length).toBeGreaterThanOrEqual(least);
  for (const names of completions) {
    // The checks end at any moment while the first plan is drafted, and before anything of it runs.
    const [, before, drafting = "", after] = /^(.*,diff,)((?:bad draft,|shelf,|draft,)*)checks,(.*)$/.exec(names) ?? [];
    expect(`${before}checks,${drafting}${after}`).toMatch(new RegExp(`^(${pattern})$`));
  }
}

describe("a prove completes only through every guard, in order,", () => {
  it("for a small change", () => {
    const { completions } = explore(prove, { ...COMMON, start: started("prove", "forge") });
    expectOnly(completions, `start,diff,checks,${CORRECTIONS}draft,baseline,${PROBED},${JUDGED}`, 6);
  });

  it.each([
    ["large", { lines: 601 }],
    ["sensitive", { paths: [".github/workflows/crucible.yml"] }],
  ])("for a %s change", (_, size) => {
    const events = { ...COMMON, start: started("prove", "forge"), diff: scanned(1, size) };
    const probing = `probe passed,index|probe failed,index,${ORACLES}appeal`;
    const panels = `open,(reviewer-.,){3}consensus,${ORACLES}quorum,completed`;
    const sound = `start,diff,checks,${CORRECTIONS}draft,baseline,rescan,criteria,(${probing}),${panels}`;
    expectOnly(explore(prove, events).completions, sound, 6);
  });

  it("for a retry, whose judge may ask for more once", () => {
    const start = started("prove", "remediate", { frozen });
    const { completions } = explore(prove, { ...COMMON, start, ask: { type: "checks.requested", request: "More" } });
    const round = `(bad draft,shelf,){0,2}draft,carried over,${PROBED}`;
    expectOnly(completions, `start,handover,work,diff,checks,${round},(open,ask,shelf,${round},)?${JUDGED}`, 8);
    expect(completions.some((names) => names.includes("ask"))).toBe(true);
  });

  it.each([
    ["README.md", true],
    ["app", false],
    ["CLAUDE.md", false],
  ])("and without criteria for %s: %s", (path, completes) => {
    const draft = { type: "plan.drafted", plan: { ...plan, contract: { ...plan.contract, criteria: [] } }, probes: [] };
    const events = { ...COMMON, start: started("prove", "forge"), diff: scanned(1, { paths: [path] }), draft };
    expect(explore(prove, events).completions.length > 0).toBe(completes);
  });
});

describe("a renewal", () => {
  const renewing = (assurance, diff) => {
    const renews = { runId: "1", judged: [{ assurance, size: { paths: ["app"], lines: 601 } }] };
    const events = { ...COMMON, start: started("prove", "renew", { frozen, renews }), "an empty diff": diff, diff };
    return explore(prove, events).completions.filter((names) => !names.includes("probe failed"));
  };

  it("needs no seat when nothing differs", () => {
    expect(renewing("independent", scanned(0)).at(0)).toMatch(/,index,completed$/);
  });

  it("needs the judge when something does", () => {
    expectOnly(renewing("independent", scanned(1)), `.*,index,${JUDGED}`, 1);
  });

  it("does not complete on a verdict that was too weak for its change", () => {
    expect(renewing("partial", scanned(0))).toEqual([]);
  });
});

it.each([
  [undefined, true],
  ["plan.md", false],
])("with the plan file %s, corrects a draft that fails the lint: %s", (planFile, corrects) => {
  const start = { ...started("prove", "forge"), settings: { ...settings, options: { planFile } } };
  const { completions } = explore(prove, { ...COMMON, start });
  expect(completions.some((names) => names.includes("bad draft"))).toBe(corrects);
});
