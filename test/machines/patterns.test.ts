import fc from "fast-check";
import { expect, test } from "vitest";
import { proposalsOf, ranking } from "../../machines/patterns/jury.ts";
import { audit, bench, build, review } from "../../machines/patterns/machines.ts";
import { NO_TARGET } from "../../machines/patterns/request.ts";
import { usableCandidates } from "../../machines/patterns/work.ts";
import { advance, initialSnapshot, isFinished, openOrders, statusOf } from "../../machines/workflow.ts";
import { claim } from "../workflows/patterns/support.ts";

const SEEDED = { seed: 52, numRuns: 100 };
const MISS = { sentinel: "_codex_error", error: "broke" };
const HALT = { type: "run.halted", halt: { reasons: ["Interrupted."], next: "crucible resume" } };
const dice = fc.infiniteStream(fc.noBias(fc.nat(999)));

/** What each step might report. `undefined` where the engine would halt. */
function eventFor({ step, item }, { search, work, jury, request }, roll) {
  const orMiss = (answer) => (roll(3) === 0 ? MISS : answer);
  const finding = (_, index) => ({
    ...claim(index + 1, { severity: ["critical", "major"][roll(2)] }),
    id: `r${search.rounds.length}f${index}`,
    code: "",
  });
  const [entries, [usable]] = [proposalsOf(jury, request.cast), usableCandidates(work)];
  return {
    capture: { type: "target.captured", capture: { tree: "t", files: roll(8), warnings: [] } },
    find: { type: "findings.reported", findings: Array.from({ length: roll(4) }, finding), setAside: [], repeated: 0 },
    verify: { type: "finding.judged", item, verdict: orMiss({ refuted: roll(2) === 0 }) },
    chooseSkills: { type: "skills.chosen", skills: { by: "ranking", chosen: [] } },
    implement: { type: "task.implemented", summary: "" },
    compete: { type: "candidate.finished", item, candidate: orMiss({ tree: item, summary: "", patch: "p" }) },
    judge: usable && { type: "winner.chosen", choice: { winner: usable.name, reason: "Best" } },
    apply: { type: "winner.applied", onto: "t" },
    propose: { type: "proposal.made", item, proposal: orMiss({ title: "T", proposal: "P" }) },
    score: entries[0] && {
      type: "proposals.scored",
      item,
      ballot: orMiss({ scores: entries.map(({ id }) => ({ proposal: id, score: roll(11) })) }),
    },
    synthesise: ranking(jury, request.cast)[0]?.scores[0] && {
      type: "winner.improved",
      synthesis: orMiss({ proposal: "S" }),
    },
    conclude: { type: "run.concluded", closing: { changed: [] } },
  }[step];
}

/** Carries out open orders in any order, halting and resuming at random. No answer may be taken twice. */
function walk(workflow, command, stream) {
  const roll = (sides) => stream.next().value % sides;
  const cast = { finder: "f", implementer: "i", judge: "j", verifiers: ["v", "w"].slice(roll(3)) };
  const events = [];
  let snapshot: ReturnType<typeof initialSnapshot<NonNullable<typeof review.context>>> = initialSnapshot(workflow);
  const send = (event) => {
    snapshot = advance(workflow, snapshot, workflow.events.parse(event));
    expect(snapshot, event.type).toBeDefined();
    events.push(event);
  };
  send({ type: "run.started", request: { command, cast, target: NO_TARGET, contest: roll(2) === 0 } });
  while (!isFinished(snapshot)) {
    const orders = openOrders(snapshot);
    expect(Math.min(orders.length, 500 - events.length)).toBeGreaterThan(0);
    const event = roll(6) > 0 && eventFor(orders[roll(orders.length)], snapshot.context, roll);
    send(event || HALT);
    if (!event) send({ type: "run.resumed", cast });
    else if (event.item) expect(advance(workflow, snapshot, event)).toBeUndefined();
  }
  return { events, status: statusOf(snapshot), context: snapshot.context };
}

/** Each round's findings with their valid replies, from the events alone. */
function roundsOf(events) {
  const repliesTo = (id) =>
    events
      .filter(({ item, verdict }) => item?.startsWith(`${id}/`) && verdict !== MISS)
      .map(({ verdict }) => verdict.refuted);
  return events
    .filter(({ type }) => type === "findings.reported")
    .map(({ findings }) => findings.map(({ id, severity }) => ({ severity, replies: repliesTo(id) })));
}

const isConfirmed = ({ replies }) => replies.length > 0 && !replies.includes(true);
const isRefuted = ({ replies }) => replies.length > 0 && !replies.includes(false);
const always = (check) => fc.assert(fc.property(dice, check), SEEDED);

test("a review is refused exactly when a finding is confirmed", () => {
  always((stream) => {
    const { events, status } = walk(review, "review", stream);
    expect(status).toBe(roundsOf(events).flat().some(isConfirmed) ? "REFUSED" : "COMPLETE");
  });
});

test("a go needs a finder's answer, no confirmed finding, and each major or critical one refuted", () => {
  always((stream) => {
    const { events, status } = walk(review, "ship", stream);
    const [round] = roundsOf(events);
    const isClear = round?.every((finding) =>
      finding.severity === "minor" ? !isConfirmed(finding) : isRefuted(finding),
    );
    expect(status).toBe(isClear ? "COMPLETE" : "REFUSED");
  });
});

test("an audit ends at its first dry round, or its fourth", () => {
  always((stream) => {
    const confirming = roundsOf(walk(audit, "audit", stream).events).map((round) => Number(round.some(isConfirmed)));
    expect(confirming.join("")).toMatch(/^(?:|1{0,3}0|1111)$/);
  });
});

test("a build makes its change once, before it is checked", () => {
  always((stream) => {
    const types = walk(build, "build", stream).events.map(({ type }) => type);
    const made = types.filter((type) => /task.implemented|winner.applied|target.captured/.test(type));
    expect(made.join()).toMatch(/^(?:task.implemented|winner.applied),target.captured$/);
  });
});

test("a bench's winner has the best average of the scores that were given", () => {
  always((stream) => {
    const { events, context } = walk(bench, "bench", stream);
    const given = events.flatMap(({ ballot }) => ballot?.scores ?? []);
    const averageOf = (id) => {
      const scores = given.filter(({ proposal }) => proposal === id);
      return scores.reduce((sum, { score }) => sum + score, 0) / scores.length;
    };
    const [winner] = ranking(context.jury, context.request.cast);
    expect(winner.average).toBeCloseTo(Math.max(...given.map(({ proposal }) => averageOf(proposal))));
  });
});
