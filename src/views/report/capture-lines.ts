import { failureLines } from "../../checks/output/failure-lines.ts";
import { isRecord, soughtBy } from "../../checks/kinds/matchers.ts";
import { searchQuickly } from "../../checks/kinds/regex.ts";
import { type ExcerptLine, LONGEST_LINE, linesOf, ROUTINE } from "./excerpt.ts";

const OUTPUT = "| ";
const EXPECTED = "expected: ";
/** How the engine marks where it cut an output. */
const CUT = "... ";
const MOST_FAILURES = 50;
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
    const about = { number: index + 1, rank: 0 };
    if (text.startsWith(OUTPUT.trim())) return { ...about, kind: "output", text: text.slice(OUTPUT.length) };
    return { ...about, kind: text.startsWith(CUT) ? "note" : "fact", text };
  });
  const facts = lines.filter(({ kind }) => kind === "fact").map(({ text }) => text);
  const expected = facts.find((fact) => fact.startsWith(EXPECTED))?.slice(EXPECTED.length) ?? "{}";
  for (const { title, output } of outputsOf(lines)) {
    rankEnds(output);
    if (title === "command" || title === "request") continue;
    const text = output.map((line) => line.text).join("\n");
    rankFailures(output, text, !facts.includes("outcome: PASS"));
    markMatches(output, text, soughtIn(title, expected));
  }
  return lines;
}

function outputsOf(lines: ExcerptLine[]): { title: string; output: ExcerptLine[] }[] {
  const outputs = [{ title: "", output: [] as ExcerptLine[] }];
  for (const line of lines) {
    if (line.kind === "fact") outputs.push({ title: /^\w*/.exec(line.text)?.[0] ?? "", output: [] });
    else outputs.at(-1)?.output.push(line);
  }
  return outputs.filter(({ output }) => output.length > 0);
}

function rankEnds(output: ExcerptLine[]): void {
  for (const [index, line] of output.entries()) {
    const depth = Math.min(index / FIRST_LINES, (output.length - 1 - index) / LAST_LINES);
    if (line.kind === "note") continue;
    line.rank = depth >= 1 && output.length > LONG_OUTPUT ? ROUTINE : 1 + 2 * depth;
  }
}

/** The surest failures come first, each with the lines that explain it. In a check that passed, none is coloured. */
function rankFailures(output: ExcerptLine[], text: string, isColoured: boolean): void {
  let seen = 0;
  for (const { start, end } of failureLines(text)) {
    if (seen++ === MOST_FAILURES) return;
    const { index, line, column } = placeOf(output, start);
    if (!line) continue;
    if (isColoured) line.kind = "failure";
    if (line.text.length > LONGEST_LINE) (line.matches ??= []).push({ from: column, to: column + end - start });
    for (let offset = -1; offset <= LINES_AFTER_FAILURE; offset++) {
      const near = output[index + offset];
      if (near) near.rank = Math.min(near.rank, 1 + (seen - 1) / 4 + Math.abs(offset) / 5);
    }
  }
}

function markMatches(output: ExcerptLine[], text: string, sought: RegExp[]): void {
  for (const pattern of sought) {
    // A model wrote the pattern, so it is run to its end only once it is known to be quick.
    const match = (searchQuickly(pattern, text) ?? -1) < 0 ? null : pattern.exec(text);
    const { line, column } = placeOf(output, match?.index ?? 0);
    if (!match?.[0] || !line) continue;
    line.rank = 0;
    (line.matches ??= []).unshift({ from: column, to: Math.min(line.text.length, column + match[0].length) });
  }
}

/** The line and column of an offset into the lines' joined text. */
function placeOf(output: ExcerptLine[], offset: number): { index: number; line?: ExcerptLine; column: number } {
  let column = offset;
  for (const [index, line] of output.entries()) {
    if (column <= line.text.length) return { index, line, column };
    column -= line.text.length + 1;
  }
  return { index: -1, column };
}

/** What a criterion's `expect` says of one output. Masking a secret can leave it unreadable, and nothing is marked then. */
function soughtIn(title: string, expected: string): RegExp[] {
  try {
    const { [title]: matcher, json }: Record<string, unknown> = JSON.parse(expected);
    return [...patternsOf(matcher), ...(title === "body" && json !== undefined ? jsonPatterns(json) : [])];
  } catch {
    return [];
  }
}

function patternsOf(expected: unknown): RegExp[] {
  if (typeof expected === "string") return soughtBy(expected);
  if (!isRecord(expected)) return [];
  return Object.entries(expected).flatMap(([key, value]) => {
    const isLiteral = (key === "contains" || key === "equals") && typeof value === "string";
    return isLiteral ? soughtBy({ contains: value.trimEnd() }) : patternsOf(value);
  });
}

function jsonPatterns(value: unknown, key?: string): RegExp[] {
  if (Array.isArray(value)) return value.flatMap((item) => jsonPatterns(item));
  if (isRecord(value)) return Object.entries(value).flatMap(([name, inner]) => jsonPatterns(inner, name));
  const parts = (key === undefined ? [value] : [key, value]).flatMap((part) =>
    soughtBy({ contains: JSON.stringify(part) }),
  );
  return [new RegExp(parts.map(({ source }) => source).join("\\s*:\\s*"))];
}
