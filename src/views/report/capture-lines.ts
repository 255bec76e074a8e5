import { runInNewContext } from "node:vm";
import { isRecord } from "../../checks/matchers.ts";
import { type ExcerptLine, linesOf, ROUTINE } from "./excerpt.ts";

const OUTPUT = "| ";
const EXPECTED = "expected: ";
const SEARCH_MS = 200;
const FAILURE =
  /\b(?:not ok|fail(?:s|ed|ure|ing)?|fatal|panic(?:ked)?|traceback|uncaught)\b|(?:error|exception)\b|[✗✖×]/i;
/** A test that passes may have "error" in its name, and a summary may count no failures. */
const SUCCESS = /^\W*(?:ok\b|pass(?:ed)?\b|subtest:)|^\s*[✓✔]|(?:\.\.\. ok|PASSED\b.*)$|\b0 (?:fail|error)|\bfail 0\b/i;
const LINES_AFTER_FAILURE = 8;
/** Of an output with more lines than this, only the ends are shown for their own sake. */
const LONG_OUTPUT = 40;
const [FIRST_LINES, LAST_LINES] = [5, 12];

/**
 * A capture's lines, ranked for a reader: the engine's facts and what the check looked for, then failures and the end of each
 * output, then its start. A line that starts with a bar is the program's, and every other is a fact.
 */
export function captureLines(capture: string): ExcerptLine[] {
  const lines = linesOf(capture).map((text, index): ExcerptLine => {
    const isOutput = text.startsWith(OUTPUT.trim());
    return {
      number: index + 1,
      text: isOutput ? text.slice(OUTPUT.length) : text,
      kind: isOutput ? "output" : "fact",
      rank: 0,
    };
  });
  const expected = lines.find(({ kind, text }) => kind === "fact" && text.startsWith(EXPECTED));
  const patterns = patternsOf(parsed(expected?.text.slice(EXPECTED.length) ?? "{}"));
  for (const { title, output } of outputsOf(lines)) {
    rankEnds(output);
    if (/^(?:command|request)\b/.test(title)) continue;
    rankFailures(output);
    markMatches(output, patterns);
  }
  return lines;
}

function outputsOf(lines: ExcerptLine[]): { title: string; output: ExcerptLine[] }[] {
  const outputs = [{ title: "", output: [] as ExcerptLine[] }];
  for (const line of lines) {
    if (line.kind === "fact") outputs.push({ title: line.text, output: [] });
    else outputs.at(-1)?.output.push(line);
  }
  return outputs.filter(({ output }) => output.length > 0);
}

function rankEnds(output: ExcerptLine[]): void {
  for (const [index, line] of output.entries()) {
    const depth = Math.min(index / FIRST_LINES, (output.length - 1 - index) / LAST_LINES);
    line.rank = depth >= 1 && output.length > LONG_OUTPUT ? ROUTINE : 1 + 2 * depth;
  }
}

/** The first failures come first, each with the lines that explain it. */
function rankFailures(output: ExcerptLine[]): void {
  let seen = 0;
  for (const [index, line] of output.entries()) {
    const found = FAILURE.exec(line.text);
    if (!found || SUCCESS.test(line.text.slice(0, 500))) continue;
    line.kind = "failure";
    if (found.index > 100) line.matches = [{ from: found.index, to: found.index + found[0].length }];
    const rank = 1 + seen++ / 4;
    for (let offset = -1; offset <= LINES_AFTER_FAILURE; offset++) {
      const near = output[index + offset];
      if (near) near.rank = Math.min(near.rank, rank + Math.abs(offset) / 5);
    }
  }
}

function markMatches(output: ExcerptLine[], patterns: string[]): void {
  if (patterns.length === 0) return;
  for (const match of firstMatches(patterns, output.map(({ text }) => text).join("\n"))) {
    let start = 0;
    const line = output.find(({ text }) => (start += text.length + 1) > match.index);
    if (!line) continue;
    const from = match.index - (start - line.text.length - 1);
    line.rank = 0;
    line.matches = [...(line.matches ?? []), { from, to: Math.min(line.text.length, from + match[0].length) }];
  }
}

/** A model wrote the patterns, so one may never finish, or be none once its secrets are masked. Nothing is marked then. */
function firstMatches(patterns: string[], text: string): RegExpExecArray[] {
  try {
    const search = "patterns.map((source) => new RegExp(source, 'm').exec(text)).filter((match) => match?.[0])";
    return runInNewContext(search, { patterns, text }, { timeout: SEARCH_MS });
  } catch {
    return [];
  }
}

/** The regular expressions that find what a criterion's `expect` speaks of. */
function patternsOf(expected: unknown): string[] {
  if (typeof expected === "string") return [expected];
  if (!isRecord(expected)) return [];
  return Object.entries(expected).flatMap(([key, value]) => {
    if (key === "json") return jsonPatterns(value);
    return (key === "contains" || key === "equals") && typeof value === "string"
      ? [escaped(value.trimEnd())]
      : patternsOf(value);
  });
}

function jsonPatterns(value: unknown, key?: string): string[] {
  if (Array.isArray(value)) return value.flatMap((item) => jsonPatterns(item));
  if (isRecord(value)) return Object.entries(value).flatMap(([name, inner]) => jsonPatterns(inner, name));
  return [`${key === undefined ? "" : `${escaped(JSON.stringify(key))}\\s*:\\s*`}${escaped(JSON.stringify(value))}`];
}

function escaped(text: string): string {
  return text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
}

function parsed(json: string): unknown {
  try {
    return JSON.parse(json);
  } catch {
    return undefined;
  }
}
