import { expect, it } from "vitest";
import { admitVote, seal, unseal } from "../../src/gate/votes.ts";
import { EARLIER, OWN, soundRun, UNRECORDED, votesOf } from "./sound-run.ts";

const admit = (reply, panel = "consensus") => admitVote(soundRun(), panel, votesOf(panel, reply)[0]);
const refused = (words) => ({ ok: false, problem: expect.stringContaining(words) });
const blocker = (citation) => ({ severity: "minor", summary: "Odd", citation });

it("admits an approval, with its citations in their plain form", () => {
  expect(admit({ citations: ["./app.js", `./${OWN}:1-2`], blockers: [blocker("./app.js:2-2")] })).toMatchObject({
    ok: true,
    vote: { citations: ["app.js", `${OWN}:1-2`], blockers: [blocker("app.js:2")] },
  });
});

it("admits an objection that cites only code, and only in a blocker", () => {
  expect(admit({ verdict: "FAIL", citations: [], blockers: [blocker("app.js:1")] }).ok).toBe(true);
});

it("drops a note on unchecked code that points nowhere, and keeps the vote", () => {
  const unchecked = ["app.js:2", "app.js:3"].map((citation) => ({ citation, summary: "No check ran it" }));
  expect(admit({ unchecked }).vote.unchecked).toEqual([unchecked[0]]);
});

it("takes a seat that could not judge for no vote", () => {
  expect(admit({ verdict: "UNABLE", summary: "No access" })).toEqual(refused("UNABLE: No access"));
});

it.each(["PASS", "FAIL"])("refuses a %s that cites nothing, or something that is not there", (verdict) => {
  expect(admit({ verdict, citations: [] })).toEqual(refused("cites nothing"));
  expect(admit({ verdict, citations: [OWN, "gone.js"] })).toEqual(refused("gone.js"));
  expect(admit({ verdict, blockers: [blocker("app.js:3")] })).toEqual(refused("app.js:3"));
});

it.each(["app.js", EARLIER, UNRECORDED])("refuses an approval that rests on %s, and shows what would do", (path) => {
  expect(admit({ citations: [path], blockers: [blocker(OWN)] })).toEqual(refused("/second/changes.md"));
  expect(admit({ citations: [path] }, "plan")).toEqual(refused("/second/plan.md"));
});

it("seals a vote out of a search's sight, and gives it back whole", () => {
  const [vote] = votesOf("quorum", { summary: "Telling words 語" });
  expect(seal(vote)).not.toContain("Telling");
  expect(unseal(seal(vote))).toEqual(vote);
});
