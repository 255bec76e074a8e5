import { symlinkSync } from "node:fs";
import { roleName } from "../../../machines/schemas/roles.ts";
import { join } from "node:path";
import { expect, it } from "vitest";
import { expectExit, forgeProject, inTurn, objection, say, verdict } from "../../support/forge.ts";

const OWN = "evidence/prd/<run>/task.txt";
const citing = (...citations) => verdict("PASS", { citations });
const PROBE = say({ summary: "One more input", probes: [{ claim: "It shouts", run: "sh greet.sh x | grep GOODBYE" }] });

it("counts no reply that is malformed or badly cited, says what was wrong, and halts after the second", async () => {
  const project = forgeProject({ files: { "empty.txt": "", "docs/a.md": "a\n", "../secret.txt": "outside\n" } });
  symlinkSync(join(project.outside, "secret.txt"), join(project.root, "link.txt"));
  const rounds = [
    [
      [citing(), "cites nothing"],
      [citing(OWN, "nowhere.txt"), "names no file"],
      [citing(OWN, "empty.txt"), "is an empty file"],
    ],
    [
      [citing(`${OWN}:2`), "goes past the file's last line"],
      [citing(OWN, "docs"), "is not a file"],
      [citing(OWN, "link.txt"), "leads out of the project"],
    ],
    [
      [say("NOT APPROVED"), "one JSON object"],
      [say("I would say PASS, all things considered."), "one JSON object"],
      ["exit 0", /Reviewer C: The reply is empty/],
    ],
    [
      [verdict("APPROVE"), "one JSON object"],
      [verdict("UNABLE"), "was UNABLE"],
      [citing("greet.sh:1"), "at least one artifact"],
    ],
  ] as const;
  const seats = ["reviewer-a", "reviewer-b", "reviewer-c"];
  for (const [index, round] of rounds.entries()) {
    project.agent.cast(Object.fromEntries(seats.map((seat, at) => [seat, round[at][0]])));
    expectExit(await (index === 0 ? project.forge() : project.crucible(["resume"])), 3);
    for (const [at, seat] of seats.entries()) {
      expect(project.report().halt.find((reason) => reason.startsWith(`${roleName(seat, false)}: `))).toMatch(
        round[at][1],
      );
      expect(project.agent.calls(seat)).toBe(2 * (index + 1));
    }
    expect(project.agent.brief("reviewer-a")).toMatch(round[0][1]);
  }
  expect(project.report().reviewer_consensus.votes).toEqual([]);
  expectExit(await project.crucible(["verify"]), 2, "HALTED");
});

it("refuses when two reviewers of three pass, and does not ask again on the same code", async () => {
  const project = forgeProject({ roles: { "reviewer-b": inTurn(objection("FAIL"), verdict("PASS")) } });
  expectExit(await project.forge(), 2, "Reviewer B (major): It misses the point", "at consensus");
  const calls = project.agent.calls();
  expectExit(await project.crucible(["resume"]), 2, "stands");
  expect(project.agent.calls()).toBe(calls);
});

it.each([
  ["a critical blocker", objection("BLOCK", "critical"), 2],
  ["a major blocker", objection("BLOCK"), 0],
])("two oracles approve and the third cites %s", async (_, reply, exitCode) => {
  const project = forgeProject({ roles: { "oracle-auditor-2": inTurn(verdict("APPROVE"), reply) } });
  expectExit(await project.forge(), exitCode);
  expect(project.report().oracle_quorum.decision).toBe(exitCode === 0 ? "APPROVED" : "BLOCKED");
});

it("refuses a plan that one oracle blocks, before any work", async () => {
  const project = forgeProject({ roles: { "oracle-auditor-1": objection("BLOCK") } });
  expectExit(await project.forge(), 2, "at plan-review");
  expect(project.agent.calls("executor")).toBe(0);
});

it("halts with each absent seat's message, and resume asks those seats alone", async () => {
  const project = forgeProject({
    config: { timeouts: { agent: 10 } },
    roles: {
      "reviewer-a": "echo 'You have hit your usage limit' >&2; exit 1",
      "reviewer-b": inTurn("sleep 600", "echo 'Not signed in' >&2; exit 1"),
    },
  });
  expectExit(await project.forge(), 3, "usage limit", "no answer within 10 s", "Next: crucible resume");
  expect(project.agent.calls("reviewer-b")).toBe(1);
  project.agent.cast({ "reviewer-a": verdict("PASS") });
  expectExit(await project.crucible(["resume"]), 3, "Not signed in");
  project.agent.cast({ "reviewer-b": verdict("PASS") });
  expectExit(await project.crucible(["resume"]), 0);
  const calls = ["planner", "executor", "validator", "reviewer-a", "reviewer-c"].map((role) =>
    project.agent.calls(role),
  );
  expect(calls).toEqual([1, 1, 1, 2, 1]);
});

it("refuses over a failed probe unless every oracle finds it wrong, and runs it again on the next code", async () => {
  const project = forgeProject({
    roles: {
      validator: inTurn(PROBE, say({ summary: "Nothing more" })),
      "oracle-auditor-3": inTurn(verdict("APPROVE"), objection("BLOCK"), verdict("APPROVE")),
    },
  });
  expectExit(await project.forge(), 2, "PROBE-1", "at validation");
  expect(project.agent.calls("reviewer")).toBe(0);
  expect(project.agent.brief("executor")).not.toContain("GOODBYE");
  expectExit(await project.crucible(["resume"]), 2, "stands");

  project.write({ "greet.sh": 'echo goodbye "$1" GOODBYE\n' });
  expectExit(await project.crucible(["resume"]), 0);
  expect(project.report().probes).toMatchObject([{ claim: "It shouts", status: "PASS" }]);
});
