import { expect, it } from "vitest";
import {
  assuranceOfRun,
  finalPanels,
  hasEnoughSeats,
  needsNoSeat,
  rulingPanel,
} from "../../machines/forge/final-seats.ts";
import { passOf, soundContext } from "../gate/sound-run.ts";

const { settings, plan } = soundContext();
const scanOf = (lines) => ({ changedFiles: lines === 0 ? 0 : 1, breaches: [], size: { paths: [], lines } });
const SCALED = { ...settings, config: { assurance: "scaled", sensitive: [] } };
const prove = (changes = {}) =>
  soundContext({ kind: "prove", settings: SCALED, scan: scanOf(1), votes: {}, ...changes });

/** The third attempt, which renews the second. */
function renewal(changes = {}, judged = [{ assurance: "partial" }]) {
  const inherited = { history: [{ runId: "first" }, { runId: "second" }], renews: { runId: "second", judged } };
  return prove({ inherited, scan: scanOf(0), plan: { ...plan, amendments: [] }, ...changes });
}
const amendedIn = (...attempts) => ({ plan: { ...plan, amendments: attempts.map((attempt) => ({ attempt })) } });

it.each([
  ["a small change", prove(), ["judge"]],
  ["a change that is not yet measured", prove({ scan: undefined }), ["judge"]],
  ["a large change", prove({ scan: scanOf(601) }), ["consensus", "quorum"]],
  ["a large change that one judge has voted on", prove({ scan: scanOf(601), votes: { judge: [] } }), ["judge"]],
  ["a small change that the reviewers have voted on", prove({ votes: { consensus: [] } }), ["consensus", "quorum"]],
  ["a renewal of the same patch", renewal(), []],
  ["a change to no file that renews nothing", prove({ scan: scanOf(0) }), ["judge"]],
])("seats the final panels for %s", (_, context, panels) => {
  expect(finalPanels(context)).toEqual(panels);
});

it("has the one judge rule on failed probes", () => {
  expect(rulingPanel(prove())).toBe("judge");
});

it.each([
  ["probes that have yet to run", { probes: [{}] }, true],
  ["probes that pass", { probes: [{}], probing: passOf({ "PROBE-1": "PASS" }) }, true],
  ["an amendment that was already judged", amendedIn(2), true],
  ["a new amendment", amendedIn(2, 3), false],
  ["a failed probe", { probes: [{}], probing: passOf({ "PROBE-1": "FAIL" }) }, false],
  ["a patch that changed", { scan: scanOf(1) }, false],
])("knows whether a renewal with %s can go without a seat", (_, changes, answer) => {
  expect(needsNoSeat(renewal(changes))).toBe(answer);
});

it("gives a renewal the assurance of the run that it renews", () => {
  expect(assuranceOfRun(renewal())).toBe("partial");
});

it("counts a renewal of which nothing was judged as mechanical", () => {
  expect(assuranceOfRun(renewal({}, []))).toBe("mechanical");
});

const NOBODY = { settings: { ...SCALED, cast: {} } };

it.each([
  ["an agent judges", prove(), true],
  ["no agent judges", prove(NOBODY), false],
  ["there is nothing to judge", renewal(NOBODY), true],
])("knows whether the seats are enough when %s", (_, context, answer) => {
  expect(hasEnoughSeats(context)).toBe(answer);
});
