import { describe, expect, it } from "vitest";
import {
  acceptFailures,
  canBeAccepted,
  describeFailure,
  failureOf,
  isFailureKey,
  keyOfTest,
  keysOf,
} from "../../../src/checks/suites/failures.ts";
import { consentKey, consentsIn } from "../../../src/project/consents.ts";
import { scratchFolder } from "../../support/project.ts";
import { openRepository } from "../../support/workspace.ts";

const CHECK = { name: "unit", run: "jest", timeout: 90, network: false };
const KEY = "checks.unit in .crucible/config.json";
const ACCEPT = `Mend what fails, or accept it for everyone with "allowFailures": true on ${KEY}.`;
const REMOVE = `A check that cannot judge cannot be accepted. Mend it, or remove ${KEY}.`;

/** `tests` gives each title's status. */
const ran = (ending, tests = {}, more = {}) => ({
  ending,
  tests: Object.entries(tests).map(([title, status]) => ({ titles: [title], status })),
  cannotStart: false,
  quote: "",
  capture: "",
  sandboxed: true,
  ...more,
});
const RED = ran("failed", { a: "passed", b: "failed", c: "failed" });
const regressed = (title) => ({ change: "failed", test: { titles: [title], status: "failed" } });

describe("a failure", () => {
  it.each([
    ["no run was made", [], []],
    ["the check passes", [ran("passed", { a: "passed" })], []],
    ["it passes with no test to read", [ran("passed")], []],
    ["one of its runs passes", [ran("passed", { a: "passed" }), ran("failed")], []],
    ["it regressed as a whole", [ran("failed")], [regressed("a"), { change: "failed" }]],
    ["each failing test is a regression", [RED], [regressed("b"), regressed("c")]],
    ["its only test is a regression", [ran("failed", { b: "failed" })], [regressed("b")]],
    ["no test fails in every run", [RED, ran("failed", { a: "failed", b: "passed", c: "passed" })], []],
    ["it exits 0 and its tests are now skipped", [ran("passed", { a: "skipped" })], [regressed("a")]],
  ])("is none when %s", (_when, runs, regressions) => {
    expect(failureOf(runs, regressions)).toBeUndefined();
  });

  it.each([
    ["tests", [RED], ["b", "c"], true],
    ["unreadable", [ran("failed")], [], true],
    ["unreadable", [ran("failed", { a: "passed" })], [], true],
    ["cannot-start", [ran("failed", {}, { cannotStart: true })], [], false],
    ["unfinished", [ran("timed-out"), ran("timed-out", { a: "passed" })], [], false],
    ["passes-none", [ran("failed", { a: "failed" })], [], false],
    ["passes-none", [ran("passed", { a: "skipped" })], [], false],
  ])("is of the kind %s, in case %#", (kind, runs, tests, isAcceptable) => {
    const failure = failureOf(runs);
    expect([failure, canBeAccepted(failure)]).toEqual([{ kind, tests, run: runs.at(-1) }, isAcceptable]);
  });

  it("is read from the runs that finished, and leaves regressions out", () => {
    expect(failureOf([RED, ran("timed-out")], [regressed("c")])).toEqual({ kind: "tests", tests: ["b"], run: RED });
  });
});

describe("an acceptance", () => {
  const UNREADABLE = failureOf([ran("failed")]);

  it("holds for one test of one check, whatever its command becomes", () => {
    const keys = keysOf(CHECK, failureOf([RED]));
    expect(keys).toEqual(["b", "c"].map((test) => keyOfTest({ ...CHECK, run: "jest -i" }, test)));
    expect(new Set([...keys, keyOfTest({ ...CHECK, name: "e2e" }, "b")]).size).toBe(3);
  });

  it("of a failure that names no test holds for that check and command alone", () => {
    const others = [{ name: "e2e" }, { run: "jest -i" }].flatMap((other) => keysOf({ ...CHECK, ...other }, UNREADABLE));
    expect(new Set([...keysOf(CHECK, UNREADABLE), ...others, keyOfTest(CHECK, "jest")]).size).toBe(4);
  });

  it("is stored under fixed keys, so that it outlasts an upgrade", async () => {
    const { project } = await openRepository();
    for (const failure of [UNREADABLE, failureOf([RED], [regressed("c")])]) acceptFailures(project, CHECK, failure);
    const subjects = ['["check","unit","jest"]', '["test","unit","b"]'];
    expect([...consentsIn(project)].filter(isFailureKey)).toEqual(subjects.map((one) => `failure-${consentKey(one)}`));
  });
});

describe("what the user is told", () => {
  const told = (run, check = {}) =>
    describeFailure({ root: scratchFolder() }, { ...CHECK, ...check }, failureOf([run])).map((line) => line.trim());
  const failing = (count) =>
    ran("failed", { a: "passed", ...Object.fromEntries(Array.from({ length: count }, (_, n) => [`t${n}`, "failed"])) });

  it.each([
    [RED, "has 2 tests that fail, beside 1 that pass", ["- b", "- c", ACCEPT]],
    [ran("failed", { a: "passed", "b\nc": "failed" }), "has 1 test that fails, beside 1 that pass", ["- b c", ACCEPT]],
    [
      ran("failed", {}, { quote: "no lint" }),
      "fails, and names no failing test, so a new fault would not show in it",
      ["Cause: no lint", ACCEPT],
    ],
    [ran("failed", {}, { cannotStart: true }), "cannot start", ["Install or set what it needs.", REMOVE]],
    [
      ran("timed-out", {}, { quote: "still going" }),
      "does not finish within 90 s",
      [`Give ${KEY} a longer "timeout", or a quicker command.`, REMOVE],
    ],
    [ran("passed", { a: "skipped" }), "has tests and passes none", [REMOVE]],
  ])("names the failure and the remedies that fit, in case %#", (run, what, details) => {
    expect(told(run)).toEqual([`The check "unit" (jest) ${what}.`, ...details]);
  });

  it("names fifty tests at most", () => {
    expect(told(failing(50)).slice(-2)).toEqual(["- t49", ACCEPT]);
    expect(told(failing(52)).slice(-3)).toEqual(["- t49", "and 2 more", ACCEPT]);
  });

  it("says what accepting a test would hide", () => {
    expect(told({ ...RED, mayMissTests: true }, { run: "jest && eslint ." }).slice(3, -1)).toEqual([
      "While a test fails, `eslint .` may never run. Give it a check of its own first.",
      "It stops early or prints too much, so other tests may go unseen.",
    ]);
    expect(told(ran("failed"), { run: "jest && eslint ." }).slice(1)).toEqual([ACCEPT]);
  });

  it.each([
    [true, false, true],
    [true, true, false],
    [false, false, false],
  ])(
    "with sandbox %s and network %s, blames the sandbox for a refused connection: %s",
    (sandboxed, network, blames) => {
      const lines = told({ ...RED, sandboxed, capture: "connect ECONNREFUSED" }, { network });
      expect(lines.some((line) => line.includes('"network": true'))).toBe(blames);
    },
  );
});
