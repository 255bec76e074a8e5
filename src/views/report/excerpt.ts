import { diffJson } from "diff";
import type { Amendment } from "../../../machines/forge/records.ts";
import { searchWithin } from "../../checks/kinds/regex.ts";
import { failureLines } from "../../checks/output/failure-lines.ts";
import { unlessThrows } from "../../errors.ts";
import { clipped } from "../../text/phrases.ts";
import { fitted, withGaps } from "../../text/room.ts";

const CONTEXT_LINES = 3;

export interface Range {
  from: number;
  to: number;
}

export interface ExcerptLine {
  number?: number;
  text: string;
  /** How it is drawn. */
  kind?: "output" | "fact" | "failure" | "added" | "removed" | "context" | "note";
  cited?: boolean;
  /** The characters that a check looked for. */
  match?: Range;
}

export type Excerpt = ExcerptLine[] | { problem: string };

export function linesOf(text: string): string[] {
  return text.replace(/\r?\n$/, "").split(/\r?\n/);
}

/** A capture's lines, less the `hidden` fields. One that starts with a bar is the program's, in the field above it. */
export function captureLines(capture: string, hidden: string[] = [], sought: RegExp[] = []): ExcerptLine[] {
  const hasFailed = !/^outcome: PASS$/m.test(capture);
  let field = "";
  const lines = linesOf(capture).flatMap((line, index): ExcerptLine[] => {
    const isOutput = line.startsWith("|");
    if (!isOutput) field = /^\w+/.exec(line)?.[0] ?? field;
    const text = isOutput ? line.slice(2) : line;
    const isFailure = isOutput && hasFailed && field !== "command" && !failureLines(text).next().done;
    const kind = isFailure ? "failure" : isOutput ? "output" : "fact";
    return hidden.includes(field) ? [] : [{ number: index + 1, kind, text }];
  });
  const output = lines.filter(({ kind }) => kind !== "fact");
  for (const pattern of sought) markMatch(output, pattern);
  return lines;
}

function markMatch(output: ExcerptLine[], pattern: RegExp): void {
  const text = output.map((line) => line.text).join("\n");
  // A model wrote the pattern, so it is run here only once it is known to be quick.
  const match = (searchWithin(pattern, text) ?? -1) < 0 ? null : pattern.exec(text);
  const upToMatch = text.slice(0, match?.index).split("\n");
  const [line, from = 0] = [output[upToMatch.length - 1], upToMatch.at(-1)?.length];
  if (match?.[0] && line) line.match ??= { from, to: from + match[0].length };
}

/** Whether the line is a match, a failure, or one of the lines that explain a failure. */
export function isTelling(lines: readonly ExcerptLine[], index: number): boolean {
  const recent = lines.slice(Math.max(0, index - CONTEXT_LINES), index + 1);
  return lines[index]?.match !== undefined || recent.some(({ kind }) => kind === "failure");
}

/** The cited lines with a few around them. */
export function around(lines: readonly ExcerptLine[], { from, to }: Range): ExcerptLine[] {
  const first = Math.max(1, from - CONTEXT_LINES);
  return lines
    .slice(first - 1, to + CONTEXT_LINES)
    .map((line, index) => ({ ...line, cited: from <= first + index && first + index <= to }));
}

/** For the formats that are plain text, in about `room` characters. */
export function excerptText(lines: readonly ExcerptLine[], room: number): string {
  const rows = lines.map(({ kind, text }) =>
    clipped(kind === "output" || kind === "failure" ? `| ${text}` : text, Math.floor(room / 6)),
  );
  const sizeOf = (row: string): number => row.length + 1;
  return withGaps(fitted(rows, room, sizeOf, (index) => isTelling(lines, index))).join("\n");
}

/** What an amendment changed, as a diff of the plan's entry with a key to a line. */
export function amendmentLines({ before, after }: Amendment): ExcerptLine[] {
  return diffJson(entryOf(before), entryOf(after)).flatMap(({ added, removed, value }) => {
    const kind = added ? "added" : removed ? "removed" : "context";
    const mark = { added: "+", removed: "-", context: " " }[kind];
    return linesOf(value).map((text): ExcerptLine => ({ kind, text: mark + text }));
  });
}

/** Masking a secret can leave the stored JSON unreadable. It is then shown as it is. */
function entryOf(json: string): string | object {
  const entry = unlessThrows((): unknown => JSON.parse(json));
  return typeof entry === "object" ? (entry ?? "") : json;
}
