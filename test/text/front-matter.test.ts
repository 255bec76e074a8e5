import { expect, it } from "vitest";
import { readFrontMatter } from "../../src/text/front-matter.ts";

it("keeps dates, times and padded numbers as text", () => {
  const { data } = readFrontMatter("---\na: 2026-01-02\nb: 12:30\nc: 007\nd: 1.5\ne: no\nf: true\n---\n");
  expect(data).toEqual({ a: "2026-01-02", b: "12:30", c: "007", d: 1.5, e: "no", f: true });
});

it("gives a file without front matter as all body", () => {
  expect(readFrontMatter("# Title\n")).toEqual({ data: {}, body: "# Title\n", comments: new Map() });
});

it.each(["js", "javascript", "JS"])("does not run ---%s", (language) => {
  expect(() => readFrontMatter(`---${language}\n(globalThis.ran = true)\n---\n`)).toThrow("must be YAML");
  expect(globalThis.ran).toBeUndefined();
});

it("throws on invalid YAML every time", () => {
  const read = () => readFrontMatter("---\na: b: c\n---\n");
  expect(read).toThrow("line 2");
  expect(read).toThrow("line 2");
});

it.each(["a: ! grep x", "a: !!str 1", "a: [! x]", "a: &b ! x", "a: # note\n  ! x"])(
  "rejects the tag in %j on request",
  (line) => {
    expect(() => readFrontMatter(`---\n${line}\n---\n`, true)).toThrow("as a tag");
  },
);

it("does not take every exclamation mark for a tag", () => {
  const { data } = readFrontMatter("---\na: hi! # so!\nb: '! x'\nc: |\n  ! y\n---\n", true);
  expect(data).toEqual({ a: "hi!", b: "! x", c: "! y\n" });
});
