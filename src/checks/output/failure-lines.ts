import type { ProcessResult } from "../../process/processes.ts";
import { cleanText, shorten, withoutColour } from "./readable.ts";

/** From the surest sign of a failure to the weakest: a runner's mark, an error's message, a word. */
const FAILURE_SIGNS = [
  /^[ \t]*(?:not ok\b(?!.*# TODO)|--- FAIL|FAIL(?:ED|URE)?\b(?!.*\[build failed\]|$)|[✖✗✕×] |● (?!Console))|\.\.\. (?:FAILED|FAIL|ERROR)$|^ +\d+ failing$/gm,
  /(?:error|exception)(?: ?\[\w+\]| TS\d+)?: |^E {3}|^[\w./-]+\.go:\d+:\d+: |^ +\d+:\d+ +error |\b(?:panic|fatal): |panicked at|: (?:command )?not found|No such file or directory|Permission denied|unbound variable|Segmentation fault/gim,
  /\b(?:fail(?:s|ed|ure|ing)?|errors?|mismatch|expected|cannot|refused)\b/gi,
];
/** A test that passes may well be about errors, and a tally may count none. */
const NO_FAILURE =
  /^\s*(?:ok\b|[✓✔√] |# Subtest|--- PASS|=== RUN|PASS\b|> )|\.\.\. ok$|\bPASSED\b|\b(?:fail 0|0 (?:failed|errors))\b/;
/** Chromium logs errors in a sound run too. */
const BROWSER_LOG = /^\[[\d:/.]+:(?:ERROR|WARNING|INFO|VERBOSE\d)/m;
const WARNING = /^(?:\(node:\d+\) |\(Use `node|npm (?:warn|notice)|warning: |\S+ \w*Warning: )/i;
const LONGEST_LINE = 400;
/** How far from the end to look for a line that says anything. */
const END_WEIGHED = 50 * LONGEST_LINE;
/** Enough to recognise a secret that starts before a line, as a private key does. */
const SECRET_REACH = 16_384;

export interface TextRange {
  start: number;
  end: number;
}

/** The line at `index`, or the part of a long line that is near it. */
export function lineAround(text: string, index: number): TextRange {
  const from = Math.max(0, index - LONGEST_LINE / 4);
  const ahead = text.slice(index, index + LONGEST_LINE);
  const length = ahead.indexOf("\n");
  return {
    start: from + text.slice(from, index).lastIndexOf("\n") + 1,
    end: index + (length < 0 ? ahead.length : length),
  };
}

/** By the start of the line, which `lineAround` may have left out. */
function saysNothing(text: string, { start, end }: TextRange): boolean {
  const before = text.slice(Math.max(0, start - LONGEST_LINE), start);
  const line = before.slice(before.lastIndexOf("\n") + 1) + text.slice(start, end);
  return line.trim() === "" || NO_FAILURE.test(line) || BROWSER_LOG.test(line) || WARNING.test(line);
}

function* linesWith(sign: RegExp, text: string, from = 0): Generator<TextRange> {
  const search = Object.assign(new RegExp(sign), { lastIndex: from });
  for (let match = search.exec(text); match; match = search.exec(text)) {
    const line = lineAround(text, match.index);
    search.lastIndex = Math.max(search.lastIndex, line.end);
    if (!saysNothing(text, line)) yield line;
  }
}

/** The lines that speak of a failure, the surest first. `text` has no colour codes. */
export function* failureLines(text: string): Generator<TextRange> {
  for (const sign of FAILURE_SIGNS) yield* linesWith(sign, text);
}

function quoted(text: string, { start, end }: TextRange): string {
  const line = text.slice(start, end).trim();
  // The line alone may not show that it holds a secret. If it does, the line is sought again in the masked text.
  const around = cleanText(text.slice(Math.max(0, start - SECRET_REACH), end + SECRET_REACH));
  if (around.includes(line)) return JSON.stringify(shorten(line));
  const clean = FAILURE_SIGNS.flatMap((sign) => [...linesWith(sign, around)].slice(0, 1));
  const shown = clean[0] ?? lineAround(around, around.trimEnd().length);
  return JSON.stringify(shorten(around.slice(shown.start, shown.end).trim()));
}

/** In quotes, the line that most likely says why a program failed. With `sure`, only one that is plainly an error. */
export function quoteFailure(
  { stdout, stderr, tails }: Pick<ProcessResult, "stdout" | "stderr" | "tails">,
  { sure = false } = {},
): string {
  const streams = [tails?.stderr, stderr, tails?.stdout, stdout].map((text = "") => withoutColour(text).trimEnd());
  for (const sign of FAILURE_SIGNS.slice(0, sure ? -1 : undefined)) {
    for (const text of streams) for (const line of linesWith(sign, text)) return quoted(text, line);
  }
  // What else a browser printed is most likely not the script's own verdict.
  const logsLast = streams.toSorted((a, b) => Number(BROWSER_LOG.test(a)) - Number(BROWSER_LOG.test(b)));
  for (const text of sure ? [] : logsLast) {
    const last = [...linesWith(/\S/g, text, Math.max(0, text.length - END_WEIGHED))].at(-1);
    if (last) return quoted(text, last);
  }
  return "";
}
