import fc from "fast-check";
import { expect, it } from "vitest";
import { readBlocks, withBlock, withoutBlocks } from "../../src/install/marked-block.ts";
import { UserError } from "../../src/errors.ts";
import { END, START } from "./support.ts";

const FILE = "CLAUDE.md";
const BOM = "\xEF\xBB\xBF";
const RUNS = { seed: 17, numRuns: 5000 };
const piece = fc.oneof(
  fc.constantFrom("\n", "\n", "\r\n", "\r", " ", "    ", "```", "````", "~~~", "- ", "`", "word", "\xFF", "\xA0", BOM),
  fc.constantFrom("\n", "\r\n", START, END, `\n${START}\nold\n${END}\n`, `\n\`\`\`\n${START}\n\`\`\`\n`),
  fc.string({ maxLength: 4 }),
);
const anyText = fc.array(piece, { maxLength: 14 }).map((pieces) => pieces.join(""));

function blocksIn(text) {
  try {
    return readBlocks(text, FILE).blocks;
  } catch (error) {
    expect(error).toBeInstanceOf(UserError);
    expect(String(error)).toMatch(/CLAUDE\.md, line \d+: /);
    return undefined;
  }
}

it("leaves one intact block in any text that it accepts, and then changes nothing more", () => {
  const property = fc.property(anyText, (text) => {
    fc.pre(blocksIn(text) !== undefined);
    const once = withBlock(text, "rules\n", FILE);
    expect(blocksIn(once)).toMatchObject([{ state: "intact" }]);
    expect(withBlock(once, "rules\n", FILE)).toBe(once);
    expect(withoutBlocks(once, FILE)).toBe(withoutBlocks(text, FILE));
  });
  fc.assert(property, RUNS);
});

it("gives back every byte after a block is added, replaced and removed", () => {
  const property = fc.property(anyText, (text) => {
    fc.pre(blocksIn(text)?.length === 0);
    const replaced = withBlock(withBlock(text, "rules\n", FILE), "```\nother rules\n```\n", FILE);
    expect(withoutBlocks(replaced, FILE)).toBe(text);
  });
  fc.assert(property, RUNS);
});

it("keeps text that was added below the block on a line of its own", () => {
  expect(withoutBlocks(`${withBlock("above", "rules\n", FILE)}below\n`, FILE)).toBe("above\nbelow\n");
});

it("still knows its block after git or a formatter has changed the layout", () => {
  const text = withBlock("mine", "one two\n", FILE).replace("one two", "one\ntwo").replaceAll("\n", "\r\n");
  expect(blocksIn(text)).toMatchObject([{ state: "intact" }]);
  expect(withoutBlocks(text, FILE)).toBe("mine");
});

it("puts the block above a code fence that never ends", () => {
  expect(withBlock("mine\n```\ncode", "rules\n", FILE)).toMatch(/^mine\n\n<!--.*END -->\n```\ncode$/s);
});

it.each([
  [`a\n${START}\nb\n`, 2],
  [`${START}\nmine\n${START}\n${END}\n`, 1],
  [`a\nb\n${END}\n`, 3],
  [`a\n\`\`\`\n${START}\n${END}\n`, 2],
])("names the line at fault in %j", (text, line) => {
  expect(() => readBlocks(text, FILE)).toThrow(`line ${line}:`);
});
