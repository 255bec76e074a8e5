import { expect, test } from "vitest";
import { forgeProject, inTurn, say, verdict } from "../../support/forge.ts";
import { byBrief, claim, finds, linesIn, numbered, patternProject, refute, UPHOLD } from "./support.ts";

test("goes on until a round confirms nothing new, and verifies no finding twice", async () => {
  const finder = inTurn(
    finds(claim(5, { title: "Division by zero when the list is empty" }), claim(10)),
    finds(claim(6, { title: "An empty list causes a division by zero" }), claim(10, { title: "Reworded" }), claim(20)),
    finds(claim(25)),
  );
  const project = patternProject({ finder }, [{ verifier: byBrief({ "Defect 25": refute() }, UPHOLD) }]);
  const report = await project.run("audit");
  expect([linesIn(report.confirmed), linesIn(report.refuted), report.exitCode]).toEqual([[5, 10, 20], [25], 2]);
  expect(report.rounds).toEqual([
    { new: 2, repeated: 0, confirmed: 2 },
    { new: 1, repeated: 2, confirmed: 1 },
    { new: 1, repeated: 0, confirmed: 0 },
  ]);
  expect([project.agent.calls(), project.vendors[0].calls()]).toEqual([3, 4]);
  expect(project.agent.brief("finder", 2)).toMatch(/Already reported.*app\.js:10 Defect 10.*1\|helper/s);
});

test("stops after four rounds and says so, showing each the next part of a large project", async () => {
  const project = patternProject({ finder: inTurn(...[1, 2, 3, 4, 5].map((line) => finds(claim(line)))) });
  project.write({ "x.js": numbered(5000, "earlier"), "y.js": numbered(5000, "latter") });
  const report = await project.run("audit");
  expect(linesIn(report.confirmed)).toEqual([1, 2, 3, 4]);
  expect(report.warnings).toEqual([
    expect.stringContaining("larger than one brief"),
    expect.stringContaining("4 rounds"),
  ]);
  expect([1, 2].map((round) => project.agent.brief("finder", round).includes("latter 2500"))).toEqual([false, true]);
});

test("a finder that falls silent in a later round halts the audit, with what was found", async () => {
  const project = patternProject({ finder: inTurn(finds(claim(1)), say(""), say(""), finds()) });
  expect(await project.run("audit")).toMatchObject({ exitCode: 3, confirmed: [{ line: 1 }] });
  expect(await project.json(["resume"])).toMatchObject({ exitCode: 2, rounds: [{ confirmed: 1 }, { new: 0 }] });
  expect(project.vendors[0].calls()).toBe(1);
});

test("--evidence audits a finished run, and is resumed like a pattern", async () => {
  const project = forgeProject();
  await project.forge();
  project.agent.cast({ "oracle-auditor-2": say("") });
  expect((await project.crucible(["audit", "--evidence"])).exitCode).toBe(3);
  project.agent.cast({ "oracle-auditor-2": verdict("APPROVE") });
  expect(await project.crucible(["resume"])).toMatchObject({
    exitCode: 0,
    stdout: expect.stringContaining("APPROVED"),
  });
});
