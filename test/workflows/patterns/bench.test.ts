import { expect, test } from "vitest";
import { inTurn, say, scriptedAgent } from "../../support/forge.ts";
import { byBrief, fail, patternProject } from "./support.ts";

const QUESTION = "Where should sessions live?";
const propose = (title) => say({ title, proposal: `Use ${title}.` });
const SYNTHESIS = say({ proposal: "The winner, improved", borrowed: [{ from: "P1", idea: "Expiry" }] });

/** Scores the proposals by their titles, under whatever letters it is shown them. */
const juror = (scores) =>
  `node -e 'const brief = fs.readFileSync(process.argv[1], "utf8"), given = ${JSON.stringify(scores)};
const scores = [...brief.matchAll(/## Proposal (\\w)\\n\\n.*\\n(.*)/g)].map(([, proposal, title]) => ({ proposal, score: given[title] }));
console.log(JSON.stringify({ scores }))' "$BRIEF"`;

const LEAD = {
  proposer: byBrief({ "simplest solution": propose("files") }, propose("spike")),
  juror: juror({ files: 7, spike: 3, redis: 9, cookies: 5 }),
  synthesiser: SYNTHESIS,
};

test("scores four proposals blind, leaves a failed juror out of the averages, and improves the winner", async () => {
  const project = patternProject(LEAD, [
    { proposer: propose("redis"), juror: juror({ files: 8, spike: 0, redis: 8, cookies: 6 }) },
    { proposer: propose("cookies"), juror: fail("broke") },
  ]);
  const { stdout, exitCode } = await project.crucible(["bench", QUESTION, ...project.cast]);
  expect(exitCode).toBe(0);
  expect(stdout).toMatch(/The winner, improved\n\nFrom P1: Expiry.*P3 +cmd +robust +9 +8 +- +8\.50 +redis.*P3 WINS/s);
  const report = JSON.parse(project.read(/Report: (.*)md/.exec(stdout)[1].concat("json")));
  expect(report.proposals.map(({ bias, average }) => [bias, average])).toEqual([
    ["robust", 8.5],
    ["simplest", 7.5],
    ["preferred", 5.5],
    ["de-risk", 1.5],
  ]);
  expect(report.jurors[2]).toMatchObject({ _cmd_error: true });
  expect(project.agent.brief("juror")).not.toMatch(/agent\.sh|vendor-\d|\bP\d\b|simplest|robust/);
  expect(project.agent.brief("proposer")).not.toContain("Use ");
  expect(project.agent.brief("synthesiser")).toMatch(/The winner\n.*Use redis.*Runner-up P1.*Use files/s);
});

test("shows the jurors differing orders, and takes no ballot that skips a proposal or leaves the scale", async () => {
  const scores = { files: 2, spike: 6, v0: 1, v1: 1, v2: 1, v3: 1 };
  const ballots = [say({ scores: [{ proposal: "A", score: 10 }] }), juror({ ...scores, files: 11 }), say(""), say("")];
  const others = ballots.map((ballot, seat) => ({ proposer: propose(`v${seat}`), juror: ballot }));
  const project = patternProject({ ...LEAD, juror: juror(scores), synthesiser: fail("broke") }, others);
  const report = await project.run("bench", QUESTION);
  expect(report).toMatchObject({ exitCode: 0, winner: "P2", synthesis: { _cmd_error: true } });
  expect(report.proposals[0].scores).toHaveLength(1);
  const orders = project.vendors.map((vendor) =>
    vendor
      .brief("juror")
      .match(/Use \w+/g)
      .join(),
  );
  expect(new Set(orders).size).toBeGreaterThan(1);
});

test("with no other vendor installed, is marked as one model's word", async () => {
  expect(await patternProject(LEAD, []).run("bench", QUESTION)).toMatchObject({
    exitCode: 0,
    winner: "P1",
    _crucible_error: true,
    failedProposals: [{ _codex_error: true }, { _gemini_error: true }],
  });
});

test("halts without a proposal or without a score, and resumes from there", async () => {
  const proposer = inTurn(fail("broke"), fail("broke"), LEAD.proposer);
  const project = patternProject({ ...LEAD, proposer, juror: inTurn(fail("broke"), LEAD.juror) }, []);
  expect((await project.run("bench", QUESTION)).reasons).toEqual([expect.stringContaining("Nobody made a proposal")]);
  const unscored = await project.json(["resume"]);
  expect([unscored.exitCode, unscored.winner]).toEqual([3, undefined]);
  expect(await project.json(["resume"])).toMatchObject({ exitCode: 0, winner: "P1" });
  expect(project.agent.calls("proposer")).toBe(4);
});

test("credits a proposal to its author after another agent has taken over, and lists the run by its question", async () => {
  const project = patternProject({ ...LEAD, juror: fail("broke") }, []);
  expect((await project.run("bench", QUESTION)).exitCode).toBe(3);
  const successor = scriptedAgent(`${project.outside}/successor`, LEAD);
  const { proposals, jurors, _crucible_error } = await project.json(["resume", "--agent", successor.backend]);
  expect(proposals.map(({ backend }) => backend)).toEqual([project.agent.backend, project.agent.backend]);
  expect([jurors[0].backend, _crucible_error]).toEqual([successor.backend, true]);
  expect((await project.json(["status", "--all"])).runs).toMatchObject([{ kind: "bench", task: QUESTION }]);
});
