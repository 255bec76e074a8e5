import { extensionOf } from "./paths.ts";
import { byName } from "./words.ts";

/** A line of a hunk. `line` is its number in the new file; for a removed line, the place where it was. */
export type PatchLine = { mark: "+" | "-" | " "; text: string; line: number };
type Side = "+" | "-";
export type Hunk = PatchLine[];

/** The replacement of one text by another, as a hunk. */
export function replacementHunk(before: string, after: string): Hunk {
  const marked = (mark: "+" | "-", text: string): Hunk =>
    text.split(/\r?\n/).map((row, index) => ({ mark, text: row, line: index + 1 }));
  return [...marked("-", before), ...marked("+", after)];
}

/** Each group of changed lines that stand together, and each other line by itself. */
export function runsOf(hunk: Hunk): Hunk[] {
  const runs: Hunk[] = [];
  for (const [index, line] of hunk.entries()) {
    if (line.mark === " " || (hunk[index - 1]?.mark ?? " ") === " ") runs.push([]);
    runs.at(-1)?.push(line);
  }
  return runs;
}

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

/** One side of a hunk, with each comment and string rewritten. It is empty for a file that is not in a known language. */
function rewritten(path: string, hunk: Hunk, side: Side, rewrite: (token: string) => string): [PatchLine, string][] {
  const syntax = NOT_CODE.get(extensionOf(path));
  if (!syntax) return [];
  const lines = hunk.filter(({ mark, text }) => (mark === side || mark === " ") && text.length <= MAX_LINE);
  const whole = lines.map(({ text }) => text).join("\n");
  const codes = whole.replace(new RegExp(syntax.join("|"), "gm"), rewrite).split("\n");
  return lines.map((line, index) => [line, codes[index] ?? ""]);
}

export function sourceLines(path: string, hunk: Hunk, side: Side): SourceLine[] {
  const lines = rewritten(path, hunk, side, (token) => token.replace(/[^\n]/g, " "));
  return lines.map(([line, code]) => ({ ...line, code }));
}

/** A comment that a compiler, a runner or a checker reads. */
const DIRECTIVE = /@|Output:|CHECK|RUN:|go:|\+build|~|type:/;

/**
 * What each line of one side says, whatever its layout: without comments, spaces between words, or a choice of quotes.
 * A line that is not in a known language is missing.
 */
function meaningOfLines(path: string, hunk: Hunk, side: Side): Map<PatchLine, string> {
  // A Go example's comments are its expected output, and in Python the indent is the block.
  const keepsComments =
    path.endsWith(".go") && hunk.some(({ mark, text }) => (mark === side || mark === " ") && text.includes("Output:"));
  const blanks = path.endsWith(".py") ? /(?<=\S)[ \t]+|^[ \t]+$/gm : /[ \t]+/g;
  const lines = rewritten(path, hunk, side, (token) => {
    const isComment = /^\s*(?:\/[/*]|[#*]|=begin)/.test(token) && !keepsComments && !DIRECTIVE.test(token);
    if (isComment) return token.replace(/[^\n]/g, "");
    return token.replace(/[ \t;,]|^$/gm, (sign) => `\0${encodeURIComponent(sign)}`).replace(/^'([^'"#$\\]*)'$/, '"$1"');
  });
  return new Map(lines.map(([line, code]) => [line, code.replace(blanks, "")]));
}

/** The removed lines whose code comes back in their place, with only its layout or its comments changed. */
export function reformattedLines(path: string, hunk: Hunk): Set<PatchLine> {
  const meanings = new Map([...meaningOfLines(path, hunk, "-"), ...meaningOfLines(path, hunk, "+")]);
  const meaningOf = (lines: Hunk): string =>
    lines
      .map((line) => meanings.get(line) ?? `${line.text}\n`)
      .join("")
      .replace(/;|,(?=[)\]}]|$)/g, (sign) => (sign === "," && path.endsWith(".py") ? sign : ""));
  return new Set(
    runsOf(hunk).flatMap((run) => {
      const [removed, added] = [run.filter(({ mark }) => mark === "-"), run.filter(({ mark }) => mark === "+")];
      const before = meaningOf(removed);
      return before === "" || before === meaningOf(added) ? removed : [];
    }),
  );
}

/** Does the pattern match, starting in code and not in a comment or a string? */
export function matchesCode({ text, code }: SourceLine, pattern: RegExp): boolean {
  const indent = text.length - text.trimStart().length;
  const match = pattern.exec(text.slice(indent));
  return match !== null && code[indent + match.index] !== " ";
}
