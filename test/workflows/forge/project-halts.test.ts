import { describe, expect, it } from "vitest";
import { checkWithDefaults } from "../../../src/checks/suites/suite-runs.ts";
import { acceptConfig } from "../../../src/project/accepted-config.ts";
import { recordConsent } from "../../../src/project/consents.ts";
import { haltForObstacles, requireConsentToBaseChecks } from "../../../src/workflows/forge/project-halts.ts";
import { CRITERIA, planText } from "../../support/forge.ts";
import { openRepository } from "../../support/workspace.ts";

describe("a failure that nothing accepts", () => {
  const OBSTACLE = { name: "lint", capture: "lint.txt", regressions: [], obstacle: "It fails." };
  const regression = (change) => ({
    name: "unit",
    capture: "",
    regressions: [{ change, tests: { count: 1, names: ["total"] }, excusedBy: ["total.test.js"], capture: "" }],
  });

  function haltOf(checks, { project, planFile, awaited, lostLockfiles = [], ...context } = {}) {
    const run = {
      project,
      context: { kind: "prove", settings: { options: { planFile } }, inherited: { history: [] }, ...context },
    };
    try {
      return haltForObstacles(run, { projectChecks: { checks, lostLockfiles }, awaited });
    } catch (error) {
      return { text: error.message, next: error.next, keys: error.commands };
    }
  }

  it("halts, and names each check's output where it has any", () => {
    const others = [
      { ...OBSTACLE, capture: "" },
      { ...OBSTACLE, obstacle: undefined },
    ];
    expect(haltOf([OBSTACLE, ...others])).toEqual({
      text: "It fails.\n  Its output: lint.txt\nIt fails.",
      next: "crucible resume",
    });
    expect(haltOf(others.slice(1))).toBeUndefined();
  });

  it.each([
    [[], "None of that passes without the change either."],
    [["go.sum"], "go.sum changed and the old dependencies are gone, so the change may be what broke this."],
  ])("asks the user where it can be accepted, with the lost lockfiles %j", (lostLockfiles, standing) => {
    const { text, ...rest } = haltOf([OBSTACLE], { awaited: ["key"], lostLockfiles });
    expect(text.split("\n")).toEqual(["It fails.", "  Its output: lint.txt", expect.stringContaining(standing)]);
    expect(rest).toEqual({ next: "crucible approve", keys: ["key"] });
  });

  const planned = (...edits) => ({ plan: { contract: { edits } } });
  const after = (cause, frozen?) => ({ inherited: { history: [{ refusal: { cause: "checks" } }, cause], frozen } });
  it.each([
    ["a forge's plan does not excuse it", "gone", { kind: "forge", ...planned() }, false],
    ["a forge's plan excuses it", "failed", { kind: "forge", ...planned("total.test.js") }, true],
    ["a forge has no plan yet", "failed", { kind: "forge" }, false],
    ["a prove has no plan yet", "failed", {}, false],
    ["only a prove's plan can say whether it is meant", "gone", after({}, planned()), true],
    ["the prover may excuse it, after these checks refused", "failed", after({ refusal: { cause: "checks" } }), true],
    ["something else refused last", "failed", after({ refusal: { cause: "votes" } }), false],
    ["the last attempt's plan excuses it", "failed", after({}, planned("total.test.js")), true],
  ])("beside a regression, when %s", (_when, change, context, halts) => {
    expect(haltOf([OBSTACLE, regression(change)], context)?.next).toBe(halts ? "crucible resume" : undefined);
  });

  it("beside a regression, goes by the user's own plan if that can be read", async () => {
    const { project } = await openRepository({
      ".crucible/config.json": '{"tests":"allow"}',
      "excuses.md": planText(`edits: [total.test.js]\n${CRITERIA}`),
      "broken.md": "No plan",
    });
    const halt = (planFile) => haltOf([OBSTACLE, regression("failed")], { project, planFile })?.next;
    expect([halt("excuses.md"), halt("broken.md")]).toEqual(["crucible resume", undefined]);
  });
});

describe("a check that only the base tree's config names", () => {
  const OPEN = { run: "./e2e", network: true };

  async function asking(config = {}) {
    const { project } = await openRepository({ ".crucible/config.json": JSON.stringify(config) });
    const ask = (checks, options = { session: "one" }, shared = {}) =>
      requireConsentToBaseChecks(
        { project, context: { settings: { options } } },
        checks.map((check) => checkWithDefaults("e2e.base", check, { ...project.config, ...shared })),
      ).catch((error) => error);
    return { project, ask };
  }

  it("needs the word of a session's user to run with the network, once", async () => {
    const { project, ask } = await asking();
    const { message, commands } = await ask([OPEN], undefined, { prepare: "make" });
    expect(message.split("\n  ")).toEqual([
      "The config as it was before the change would run these outside the sandbox:",
      "prepare: make",
      "check e2e, with the network: ./e2e",
    ]);
    recordConsent(project, commands);
    expect(await ask([OPEN], undefined, { prepare: "make" })).toBeUndefined();
    expect((await ask([OPEN, { ...OPEN, run: "./other" }])).next).toBe("crucible approve");
  });

  it("needs none outside a session, under --yes, or once the user has accepted it", async () => {
    const { project, ask } = await asking();
    expect([await ask([OPEN], {}), await ask([OPEN], { session: "one", consented: true })]).toEqual([
      undefined,
      undefined,
    ]);
    acceptConfig({ ...project, config: { ...project.config, checks: { e2e: OPEN } } });
    expect(await ask([OPEN])).toBeUndefined();
    expect((await ask([OPEN, { ...OPEN, run: "./other" }])).message).toContain("./other");
  });

  it("needs none from a user who lets commands run unasked", async () => {
    const { ask } = await asking();
    process.env.CRUCIBLE_SANDBOX = "off";
    expect(await ask([OPEN])).toBeUndefined();
  });

  it("is not asked about for commands that the present config names too", async () => {
    const { ask } = await asking({ prepare: "make" });
    expect((await ask([OPEN])).message).not.toContain("make");
  });
});
