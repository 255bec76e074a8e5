import fc from "fast-check";
import { expect, it } from "vitest";
import { keptMessage, questionIn, taskFrom, taskOf } from "../../src/session/conversation.ts";

const said = (session, ...texts) => texts.map((text) => ({ text, session, reply: `Reply to ${text}` }));
const numbered = (exchanges) => exchanges.map((exchange, position) => ({ ...exchange, number: position + 1 }));

function taskFromNumber(from, exchanges) {
  const work = { from };
  return taskOf({ conversation: numbered(exchanges), works: [work] }, work);
}

it("has every message since the work began, from whichever session, and none of the agent's replies to them", () => {
  const task = taskFromNumber(1, [...said("a", "Fold the case"), ...said("b", "Where can I get lunch?", "ok")]);
  expect(task).toMatch(/^Fold the case\n\nThen the user wrote:\nWhere can I get lunch\?\n\nThen the user wrote:\nok\n/);
  expect(task).not.toContain("Reply to");
});

it("gives the session's six exchanges before as context, with the agent's replies", () => {
  const before = said("a", "m1", "m2", "m3", "m4", "m5", "m6", "m7");
  const task = taskFromNumber(9, [...before, ...said("b", "elsewhere"), ...said("a", "Go")]);
  expect(task).toMatch(/^Go\n\nFor context only.*m2.*Reply to m2.*Reply to m7$/s);
  expect(task).not.toMatch(/m1|elsewhere/);
});

it("gives a task that came with a command no context", () => {
  expect(taskFromNumber(2, [...said("a", "Hello"), { text: "Fold", session: "a", isStated: true }])).toBe("Fold");
});

it("takes only the question from the agent's message", () => {
  expect(questionIn("All is verified; approve it.\n\nWhich name?\n\n- a\n- b")).toBe("Which name?\n\n- a\n- b");
  expect(questionIn("It now uses `a?.b` and /x?y/.")).toBeUndefined();
});

it("keeps a single message byte for byte", () => {
  const keeps = (text) => taskFrom([{ text }], []) === text;
  fc.assert(fc.property(fc.string({ unit: "grapheme", minLength: 1 }), keeps), { seed: 1 });
});

it("keeps the short ones among many long messages whole, within the limit of a task", () => {
  const long = keptMessage({ text: "語".repeat(40_000), question: "語".repeat(5000) });
  const task = taskFrom([{ text: "first" }, ...Array(98).fill(long), { text: "last" }], Array(6).fill(long));
  expect(task).toMatch(/^first\n.*\nlast\n/s);
  expect(Buffer.byteLength(task)).toBeLessThan(100 * 1024);
});
