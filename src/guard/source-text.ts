import { extensionOf } from "./paths.ts";
import type { Hunk, PatchLine } from "./hunks.ts";
import { byName } from "./words.ts";

/** A line, with `code`: the same text with its comments and strings blanked out. */
export type SourceLine = PatchLine & { code: string };

const BLOCK = String.raw`\/\*[^]*?(?:\*\/|$(?![^]))|\/\/.*|^[ \t]*\*(?: .*|\/|$)`;
const TRIPLE = String.raw`"""[^]*?(?:"""|$(?![^]))|'''[^]*?(?:'''|$(?![^]))`;
const DOUBLE = String.raw`"(?:\\.|[^"\\\n])*"?`;
const SINGLE = String.raw`'(?:\\.|[^'\\\n])*'?`;
const CHARACTER = String.raw`'\\?.'`;
const BACKTICK = String.raw`\x60[^\x60\\]*(?:\\[^][^\x60\\]*)*\x60?`;
const REGEX = String.raw`(?<=[=(,:[] ?)\/(?![/*])(?:\\.|[^/\\\n]){1,400}\/`;
const RAW = String.raw`r#"[^]*?(?:"#|$(?![^]))`;

const NOT_CODE = byName({
  "js jsx ts tsx mjs cjs mts cts vue svelte": [BLOCK, REGEX, DOUBLE, SINGLE, BACKTICK],
  "py ex exs": ["#.*", TRIPLE, DOUBLE, SINGLE],
  rb: [String.raw`^=begin[^]*?(?:^=end|$(?![^]))`, "#.*", DOUBLE, SINGLE],
  go: [BLOCK, CHARACTER, DOUBLE, BACKTICK],
  "rs zig": [BLOCK, RAW, CHARACTER, DOUBLE],
  "java kt kts scala cs swift c cc cpp cxx h hpp": [BLOCK, TRIPLE, CHARACTER, DOUBLE],
  "php dart groovy": [BLOCK, TRIPLE, DOUBLE, SINGLE],
});

/** Longer lines are generated or minified, not written. */
const MAX_LINE = 2000;

/** One side of a hunk, read as source code. It is empty for a file that is not in a known language. */
export function sourceLines(path: string, hunk: Hunk, side: "+" | "-"): SourceLine[] {
  const syntax = NOT_CODE.get(extensionOf(path));
  if (!syntax) return [];
  const lines = hunk.filter(({ mark, text }) => (mark === side || mark === " ") && text.length <= MAX_LINE);
  const blanked = lines
    .map(({ text }) => text)
    .join("\n")
    .replace(new RegExp(syntax.join("|"), "gm"), (token) => token.replace(/[^\n]/g, " "))
    .split("\n");
  return lines.map((line, index) => ({ ...line, code: blanked[index] ?? "" }));
}

/** A comment that a compiler, a runner or a checker reads. */
const DIRECTIVE = /@|Output:|CHECK|RUN:|go:|\+build|~|type:/;

/**
 * What each line of one side says, whatever its layout: without comments, spaces between words, or a choice of quotes.
 * A line that is not in a known language is missing.
 */
export function meaningOfLines(path: string, hunk: Hunk, side: "+" | "-"): Map<PatchLine, string> {
  const syntax = NOT_CODE.get(extensionOf(path));
  if (!syntax) return new Map();
  const lines = hunk.filter(({ mark, text }) => (mark === side || mark === " ") && text.length <= MAX_LINE);
  const text = lines.map((line) => line.text).join("\n");
  // A Go example's comments are its expected output, and in Python the indent is the block.
  const keepsComments = path.endsWith(".go") && text.includes("Output:");
  const blanks = path.endsWith(".py") ? /(?<=\S)[ \t]+|^[ \t]+$/gm : /[ \t]+/g;
  const meanings = text
    .replace(new RegExp(syntax.join("|"), "gm"), (token) => {
      const isComment = /^\s*(?:\/[/*]|[#*]|=begin)/.test(token) && !keepsComments && !DIRECTIVE.test(token);
      if (isComment) return token.replace(/[^\n]/g, "");
      return token
        .replace(/[ \t;,]|^$/gm, (sign) => `\0${encodeURIComponent(sign)}`)
        .replace(/^'([^'"#$\\]*)'$/, '"$1"');
    })
    .replace(blanks, "")
    .split("\n");
  return new Map(lines.map((line, index) => [line, meanings[index] ?? ""]));
}

/** Does the pattern match, starting in code and not in a comment or a string? */
export function matchesCode({ text, code }: SourceLine, pattern: RegExp): boolean {
  const indent = text.length - text.trimStart().length;
  const match = pattern.exec(text.slice(indent));
  return match !== null && code[indent + match.index] !== " ";
}
