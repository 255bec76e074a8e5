import fc from "fast-check";
import { expect, it } from "vitest";
import { code, fenced, inline, table } from "../../src/text/markdown.ts";

it.each([
  ["GET /healthz gives user_id 1.5 & more", "GET /healthz gives user_id 1.5 & more"],
  ["<img src=x> [a](b) *c* _d_ `e` &lt;", "\\<img src=x\\> \\[a\\](b) \\*c\\* \\_d\\_ \\`e\\` \\&lt;"],
  ["# one\r\n\u001btwo | three", "\\# one two \\| three"],
  ["- item", "\\- item"],
  ["12. item", "12\\. item"],
])("writes %j as plain text", (text, markdown) => {
  expect(inline(text)).toBe(markdown);
});

it("loses no printable character", () => {
  const holds = (text: string) => inline(text).replace(/\\(.)/g, "$1") === text.trim();
  fc.assert(fc.property(fc.string(), holds), { seed: 7 });
});

it("surrounds code with more backticks than it holds", () => {
  expect(code("npm test")).toBe("`npm test`");
  expect(code("`a`\n``b")).toBe("``` `a` ``b ```");
  expect(fenced("a\n```\nb", "sh")).toBe("````sh\na\n```\nb\n````");
});

it("keeps a pipe inside its cell, escaped once", () => {
  expect(table(["A", "B"], [[code("a | b"), inline("c | d")]])).toBe(
    "| A | B |\n| --- | --- |\n| `a \\| b` | c \\| d |",
  );
});
