import fc from "fast-check";
import { expect, it } from "vitest";
import { currentRun } from "../../../src/evidence/current-run.ts";
import { approving, engineProject, GREETS, greeting, objecting } from "../../support/engine.ts";
import { planText } from "../../support/forge.ts";

const REVIEWERS = ["reviewer-a", "reviewer-b", "reviewer-c"];
const ORACLES = ["oracle-auditor-1", "oracle-auditor-2", "oracle-auditor-3"];
/** Set these for a longer search than CI makes. */
const { SEQUENCES_SEED: SEED = 7, SEQUENCES_RUNS: RUNS = 3 } = process.env;
const MAX_ATTEMPTS = 2;
/** Every role of every attempt, asked twice. */
const MOST_CALLS_IN_A_COMMAND = 2 * 14 * (MAX_ATTEMPTS + 1);

const SEAT_ANSWERS = {
  yes: approving,
  no: objecting(["plan", "consensus", "quorum"]),
  critical: (call) => ({ ...objecting([call.panel], "critical")(call), verdict: approving(call).verdict }),
  error: () => undefined,
  uncited: (call) => ({ ...approving(call), citations: [] }),
  interrupt: (call) => call.interrupt(),
  edit: (call) => {
    call.write({ "greet.sh": GREETS.wrong });
    return approving(call);
  },
};

const round = fc.record({
  edit: fc.constantFrom(undefined, "right", "right", "right", "wrong"),
  command: fc.constantFrom("resume", "resume", "remediate"),
  work: fc.constantFrom("right", "right", "right", "wrong"),
  /** The seats that do not simply approve. */
  upsets: fc.array(
    fc.record({
      panel: fc.constantFrom("plan", "consensus", "consensus", "quorum", "quorum", "quorum"),
      seat: fc.nat(2),
      answer: fc.constantFrom("no", "no", "critical", ...Object.keys(SEAT_ANSWERS)),
    }),
    { maxLength: 2 },
  ),
  /** The engine dies when it has looked at the journal this many times. */
  killAt: fc.oneof({ arbitrary: fc.constant(undefined), weight: 3 }, fc.integer({ min: 1, max: 30 })),
});

/** Sound work that is one vote short of each tally, which chance alone seldom brings. */
const NEAR_MISSES = [
  [{ panel: "consensus", seat: 0, answer: "no" }],
  [{ panel: "consensus", seat: 1, answer: "critical" }],
  [{ panel: "quorum", seat: 2, answer: "critical" }],
  [0, 1].map((seat) => ({ panel: "quorum", seat, answer: "no" })),
].map((upsets) => ({ edit: "right", command: "resume", work: "right", upsets, killAt: undefined }));

const KILLED_EARLY = { ...NEAR_MISSES[0], killAt: 3 };

class Killed extends Error {}

/** From that moment no order starts. Those under way may still reach the journal, as if the kill had come just after. */
function dyingAt(moment) {
  let looks = 0;
  return {
    wants: () => moment === undefined || looks < moment,
    observe(_, running) {
      if (++looks >= moment && running.length === 0) throw new Killed();
    },
  };
}

/** Plays the rounds against the real engine, and holds it to a record of its own of what each seat said. */
async function play(rounds, isAutopilot) {
  // A new wording each time, or one blocked plan would stand for all later rounds.
  const planner = ({ turn }) => ({ plan: `${planText()}\nDraft ${turn}.\n` });
  const project = await engineProject({ roles: { planner } });
  const said = [];
  const code = () => project.read("greet.sh");
  const cast = ({ work, upsets }) => {
    project.roles.executor = greeting(work);
    for (const [seat, role] of [...REVIEWERS.entries(), ...ORACLES.entries()]) {
      project.roles[role] = (call) => {
        const answer = upsets.find((upset) => upset.panel === call.panel && upset.seat === seat)?.answer ?? "yes";
        said.push({ runId: call.run.id, role, panel: call.panel, answer });
        return SEAT_ANSWERS[answer](call);
      };
    }
  };
  const expectEarned = (run) => {
    expect(code()).toBe(GREETS.right);
    const votes = (panel, ...answers) =>
      new Set(
        said
          .filter((one) => one.runId === run.id && one.panel === panel && answers.includes(one.answer))
          .map(({ role }) => role),
      );
    expect(votes("consensus", "yes", "edit").size).toBe(3);
    expect(votes("quorum", "yes", "edit").size).toBeGreaterThanOrEqual(2);
    expect(votes("quorum", "critical").size).toBe(0);
    expect(run.context.validation.results.map(({ status }) => status)).toEqual(["PASS", "PASS"]);
  };

  const seen = [];
  for (const [index, { edit, command, killAt, ...behaviour }] of rounds.entries()) {
    cast(behaviour);
    if (index > 0 && edit) project.write({ "greet.sh": GREETS[edit], NOTES: `round ${index}` });
    const callsBefore = project.callsTo().length;
    const host = dyingAt(killAt);
    const next = currentRun(project.project)?.finished ? project[command] : project.resume;
    const outcome = await (index === 0
      ? project.forge({ maxAttempts: isAutopilot ? MAX_ATTEMPTS : undefined }, host)
      : next({}, host)
    ).catch((error) => {
      if (!(error instanceof Killed)) throw error;
      return { status: "KILLED" };
    });
    expect(outcome.status).not.toBe("IN_PROGRESS");
    expect(project.callsTo().length - callsBefore).toBeLessThanOrEqual(MOST_CALLS_IN_A_COMMAND);
    const verification = await project.verify();
    expect(verification.status).not.toBe("DAMAGED");
    // An edit made while the seats sat is later work, which the verdict does not cover.
    const stands = outcome.status === "COMPLETE" && outcome.run.context.tree === (await project.print());
    if (outcome.status !== "KILLED") expect(verification.ok).toBe(stands);
    if (verification.ok) expectEarned(verification.run);
    seen.push(outcome.status);
  }
  return { project, seen, cast };
}

/** Whatever came before, sound work reaches COMPLETE by the commands that Crucible names. */
async function expectWayOut({ project, cast }) {
  cast({ work: "right", upsets: [] });
  project.write({ "greet.sh": GREETS.right, NOTES: "reworked" });
  let { status } = await project.resume();
  for (let left = 2; status !== "COMPLETE" && left > 0; left--) ({ status } = await project.remediate());
  expect(status).toBe("COMPLETE");
}

it("completes only on earned verdicts about the present code, and always leaves a way out", async () => {
  const seen = new Set();
  const property = fc.asyncProperty(
    fc.array(round, { minLength: 6, maxLength: 8 }),
    fc.boolean(),
    async (rounds, isAutopilot) => {
      const played = await play(rounds, isAutopilot);
      for (const status of played.seen) seen.add(status);
      await expectWayOut(played);
    },
  );
  await fc.assert(property, {
    seed: Number(SEED),
    numRuns: Number(RUNS),
    examples: [[[KILLED_EARLY, ...NEAR_MISSES], false]],
    unbiased: true,
    endOnFailure: true,
  });
  expect(seen).toEqual(new Set(["COMPLETE", "REFUSED", "HALTED", "KILLED"]));
}, 600_000);
