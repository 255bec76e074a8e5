import fc from "fast-check";
import { expect, it } from "vitest";
import { aboutChange, headlineOf, questionIn, taskFrom, withExchange } from "../../src/session/conversation.ts";

const FILES = ["src/search.js"];
const CHANGE = { files: FILES, lines: "const matches = find(query, { ignoreCase });" };
const taskOf = (conversation, proved?) => taskFrom(aboutChange(conversation, CHANGE), CHANGE, proved);
const CHAT = { text: "How much should I ask for in my salary review?", idleReply: "More. Anything else?" };

it.each(["Make search ignore case", "Make it ignore case", "Fix the crash on startup"])(
  "leaves out the chat before %s, which stands alone",
  (text) => expect(taskOf([CHAT, { text, question: "More. Anything else?" }])).toBe(text),
);

it.each(["yes, do it", "go ahead", "sí, hazlo ya", "はい、お願い"])(
  "keeps what %s refers to, and not the chat before that",
  (text) => {
    const asked = { text: "Why are capital letters never found?", idleReply: "They are compared as they are." };
    const task = taskOf([CHAT, asked, { text, question: "Shall I fold them?" }]);
    expect(task).toMatch(/^Why are capital.*Shall I fold them\?.*answered:\n/s);
    expect(task).not.toContain("salary");
  },
);

it("keeps an earlier exchange that is about a changed file", () => {
  const asked = { text: "Where are queries matched?", idleReply: "In `src/search.js`." };
  expect(taskOf([asked, CHAT, { text: "Make queries ignore case, for all scripts" }])).toMatch(
    /^Where are queries matched\?\n\nThen/,
  );
});

it("keeps an earlier exchange that names changed code, in any language", () => {
  const asked = { text: "大文字が見つからないのはなぜですか", idleReply: "比較にignoreCaseを渡していないからです。" };
  expect(taskOf([CHAT, asked, { text: "では、その方針で直してください" }])).toMatch(/^大文字が/);
});

it("names a task that opens with the agent's question by the user's answer", () => {
  expect(headlineOf(taskOf([{ text: "yes", question: "Shall I fold them?" }]))).toBe("yes");
});

it("quotes the proved task that a change builds on, and no other", () => {
  const proved = { conversation: [{ text: "Add a caseless option" }], files: FILES };
  expect(taskOf([{ text: "rename that to ignoreCase" }], proved)).toMatch(
    /^rename that.*already proved:\nAdd a caseless/s,
  );
  expect(taskOf([{ text: "Speed the index up" }], { ...proved, files: ["README.md"] })).toBe("Speed the index up");
});

it("takes only the question from the agent's message", () => {
  expect(questionIn("All is verified; approve it.\n\nWhich name?\n\n- a\n- b")).toBe("Which name?\n\n- a\n- b");
  expect(questionIn("It now uses `a?.b` and /x?y/.")).toBeUndefined();
});

it("keeps a single message byte for byte", () => {
  const keeps = (text) => taskOf([{ text }]) === text;
  fc.assert(fc.property(fc.string({ unit: "grapheme", minLength: 1 }), keeps), { seed: 1 });
});

it("keeps the first and last of many long messages within the limit of a task", () => {
  const typed = ["first", ...Array(30).fill("語".repeat(40_000)), "last"];
  const conversation = typed.reduce((kept, text) => withExchange(kept, { text, question: "語".repeat(5000) }), []);
  const task = taskOf(conversation, { conversation, files: FILES });
  expect(task).toMatch(/\nfirst\n.*\nlast\n/s);
  expect(Buffer.byteLength(task)).toBeLessThan(100 * 1024);
});
