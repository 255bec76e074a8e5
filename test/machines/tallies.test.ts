import fc from "fast-check";
import { expect, it } from "vitest";
import { approvalOf, dissents, seatsOf, sinks, tallyHolds } from "../../machines/tallies.ts";

const SEEDED = { seed: 11, numRuns: 2000 };

const seat = fc.record({
  yes: fc.oneof({ arbitrary: fc.constant(true), weight: 3 }, fc.constant(false)),
  backend: fc.constantFrom("claude", "codex", "cmd:x", "builtin"),
  severities: fc.array(fc.constantFrom("minor", "major", "major", "critical"), { maxLength: 1 }),
});

const sitting = fc
  .tuple(fc.constantFrom("plan", "appeal", "consensus", "quorum"), fc.tuple(seat, seat, seat))
  .map(([panel, seats]) => ({
    panel,
    seats,
    votes: seats.map(({ yes, backend, severities }, index) => ({
      role: seatsOf(panel)[index],
      backend,
      verdict: yes ? approvalOf(panel) : panel === "consensus" ? "FAIL" : "BLOCK",
      blockers: severities.map((severity) => ({ severity })),
    })),
  }));

it("needs three yeses, or two in a quorum of agents, and no critical blocker, in any order", () => {
  const property = fc.property(sitting, ({ panel, seats, votes }) => {
    const needed = panel === "quorum" && seats.every(({ backend }) => backend !== "builtin") ? 2 : 3;
    const holds =
      seats.filter(({ yes }) => yes).length >= needed &&
      !seats.some(({ severities }) => severities.includes("critical"));
    expect([tallyHolds(panel, votes), tallyHolds(panel, votes.toReversed())]).toEqual([holds, holds]);
  });
  fc.assert(property, SEEDED);
});

it("never holds with a seat missing, or with one seat counted twice", () => {
  const property = fc.property(sitting, ({ panel, votes: [a, b, c] }) =>
    [undefined, [], [a, b], [a, b, b], [a, b, c, c]].every((votes) => !tallyHolds(panel, votes)),
  );
  fc.assert(property, SEEDED);
});

it("is lost early only when the remaining seats could not have saved it", () => {
  const property = fc.property(sitting, fc.nat(3), ({ panel, votes }, heard) => {
    const allAgents = votes.every(({ backend }) => backend !== "builtin");
    return !(sinks(panel, votes.slice(0, heard), allAgents) && tallyHolds(panel, votes));
  });
  fc.assert(property, SEEDED);
});

it.each([
  ["consensus", "reviewer-a", "PASS"],
  ["plan", "oracle-auditor-1", "APPROVE"],
  ["appeal", "oracle-auditor-1", "APPROVE"],
  ["quorum", "oracle-auditor-1", "APPROVE"],
])("seats the %s panel from %s on, whose yes is %s", (panel, first, yes) => {
  expect([seatsOf(panel)[0], approvalOf(panel)]).toEqual([first, yes]);
});

it("counts a yes that comes with a critical blocker as dissent", () => {
  const yes = (severity) => ({ verdict: "PASS", blockers: [{ severity: "minor" }, { severity }] });
  expect([dissents("consensus", yes("critical")), dissents("consensus", yes("major"))]).toEqual([true, false]);
});

it("lets the one judge decide alone", () => {
  const vote = { role: "oracle-auditor-3", backend: "claude", verdict: "APPROVE", blockers: [] };
  expect(tallyHolds("judge", [vote])).toBe(true);
});

it("counts a yes that upholds a probe as dissent", () => {
  const yes = (ruling) => ({ verdict: "APPROVE", blockers: [], rulings: [{ ruling: "wrong" }, { ruling }] });
  expect([dissents("judge", yes("defect")), dissents("judge", yes("minor"))]).toEqual([true, false]);
});
