import fc from "fast-check";
import { expect, it } from "vitest";
import { endingOf, MOST_REFUSALS } from "../../machines/session.ts";

const TURN = { enforce: "changes", isPaused: false, isOrdered: false, isAsking: false, refusals: 0 };
const SURVEY = { hasUnprovenWork: true, ownsUnfinishedRun: false, isBusy: false, isRepeat: false, hasProver: true };
const PROOF = { status: "COMPLETE", isMendable: false };

async function play(facts) {
  const all = { ...TURN, ...SURVEY, ...PROOF, ...facts };
  let proofs = 0;
  const prove = async () => {
    proofs += 1;
    return all;
  };
  return { ending: await endingOf(all, { survey: async () => all, prove }), proofs };
}

it.each([
  [{}, "complete", 1],
  [{ hasUnprovenWork: false }, "idle", 0],
  [{ isPaused: true }, "postponed", 0],
  [{ enforce: "push" }, "postponed", 0],
  [{ enforce: "push", isOrdered: true }, "complete", 1],
  [{ enforce: "runs" }, "notComplete", 0],
  [{ enforce: "runs", ownsUnfinishedRun: true }, "complete", 1],
  [{ enforce: "runs", isOrdered: true }, "complete", 1],
  [{ isAsking: true }, "asking", 0],
  [{ isBusy: true }, "busy", 0],
  [{ isRepeat: true }, "notComplete", 0],
  [{ hasProver: false }, "unprovable", 0],
  [{ hasProver: false, refusals: 3 }, "notComplete", 0],
  [{ hasProver: false, isOrdered: true }, "complete", 1],
  [{ hasProver: false, ownsUnfinishedRun: true }, "complete", 1],
  [{ status: "NOTHING_TO_PROVE" }, "idle", 1],
  [{ status: "HALTED" }, "notComplete", 1],
  [{ status: "EXECUTING" }, "executing", 1],
  [{ status: "REFUSED", isMendable: true, refusals: 2 }, "mending", 1],
  [{ status: "REFUSED", isMendable: true, refusals: 3 }, "notComplete", 1],
])("ends a turn with %j as %s, after %i proofs", async (facts, ending, proofs) => {
  expect(await play(facts)).toEqual({ ending, proofs });
});

const flags = (...names) => Object.fromEntries(names.map((name) => [name, fc.boolean()]));
const anyFacts = fc.record({
  ...flags("isPaused", "isOrdered", "isAsking", "isMendable", ...Object.keys(SURVEY)),
  enforce: fc.constantFrom("changes", "runs", "push"),
  refusals: fc.nat(5),
  status: fc.constantFrom("COMPLETE", "REFUSED", "HALTED", "IN_PROGRESS", "EXECUTING", "UNPROVED"),
});
const always = (holds) =>
  fc.assert(
    fc.asyncProperty(anyFacts, async (facts) => holds(facts, await play(facts))),
    { seed: 1, numRuns: 300 },
  );

it("says complete only after a proof that did", () =>
  always(({ status }, { ending, proofs }) => ending !== "complete" || (proofs === 1 && status === "COMPLETE")));

it("never holds a turn on the same files twice, or for a fourth refusal", () =>
  always(
    ({ isRepeat, refusals }, { ending }) =>
      !["mending", "unprovable"].includes(ending) || (!isRepeat && refusals < MOST_REFUSALS),
  ));
