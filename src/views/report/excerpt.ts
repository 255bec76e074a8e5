import { counted } from "../terminal.ts";

/** Counted for each line, so that a budget also bounds the markup around very short ones. */
const LINE_COST = 60;
export const LONGEST_LINE = 1000;
/** What is kept of a longer line: at each end, and on each side of a match. */
const KEPT_AROUND = 160;
const MOST_MATCHES = 4;
const CONTEXT_LINES = 3;

/** The rank of a line that is not worth showing even where there is room. */
export const ROUTINE = Number.MAX_SAFE_INTEGER;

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
  matches?: Range[];
  /** Where not all lines fit, those of the lowest rank are shown. */
  rank: number;
}

/** Consecutive lines that all fit, or that all do not. */
export interface LineGroup {
  fits: boolean;
  lines: ExcerptLine[];
}

export type Excerpt = ExcerptLine[] | { problem: string };

export function linesOf(text: string): string[] {
  return text.replace(/\r?\n$/, "").split(/\r?\n/);
}

export function costOfLines(lines: readonly ExcerptLine[]): number {
  return lines.reduce((sum, { text }) => sum + Math.min(text.length, LONGEST_LINE) + LINE_COST, 0);
}

/** All the lines in order, grouped by whether they fit in `budget`. */
export function fitted(lines: readonly ExcerptLine[], budget: number): LineGroup[] {
  const kept = new Set<ExcerptLine>();
  let left = budget;
  for (const line of lines.toSorted((a, b) => a.rank - b.rank)) {
    if (left <= 0 || line.rank === ROUTINE) break;
    left -= costOfLines([line]);
    kept.add(line);
  }
  const groups: LineGroup[] = [];
  for (const [index, line] of lines.entries()) {
    // A note that one line is left out would take as much room as the line.
    const fits = kept.has(line) || [lines[index - 1], lines[index + 1]].every((other) => other && kept.has(other));
    const last = groups.at(-1);
    if (last?.fits === fits) last.lines.push(line);
    else groups.push({ fits, lines: [line] });
  }
  return groups;
}

/** The cited lines with a few around them. Of a range that is too long, both ends come first. */
export function around(lines: readonly ExcerptLine[], range: Range): ExcerptLine[] {
  return lines.slice(Math.max(0, range.from - 1 - CONTEXT_LINES), range.to + CONTEXT_LINES).map((line, index, all) => {
    const place = Math.max(1, range.from - CONTEXT_LINES) + index;
    const cited = range.from <= place && place <= range.to;
    return { ...line, cited, rank: Math.min(index, all.length - 1 - index) };
  });
}

/** A line as the pieces to show. A long one keeps its ends and what surrounds its matches. */
export function piecesOf({ text, matches = [] }: ExcerptLine): { text: string; kind: "plain" | "match" | "cut" }[] {
  const pieces: ReturnType<typeof piecesOf> = [];
  const plain = (part: string): void => {
    const cut = part.length - 2 * KEPT_AROUND;
    if (text.length <= LONGEST_LINE || cut < KEPT_AROUND) pieces.push({ text: part, kind: "plain" });
    else {
      pieces.push(
        { text: part.slice(0, KEPT_AROUND), kind: "plain" },
        { text: ` [… ${counted(cut, "character")} …] `, kind: "cut" },
        { text: part.slice(-KEPT_AROUND), kind: "plain" },
      );
    }
  };
  let done = 0;
  for (const { from, to } of matches.slice(0, MOST_MATCHES).sort((a, b) => a.from - b.from)) {
    if (from < done) continue;
    plain(text.slice(done, from));
    done = Math.min(to, from + 2 * KEPT_AROUND);
    pieces.push({ text: text.slice(from, done), kind: "match" });
  }
  plain(text.slice(done));
  return pieces;
}

export function leftOut(lines: readonly ExcerptLine[]): string {
  return `${counted(lines.length, "line")} left out`;
}

/** For the formats that are plain text. */
export function excerptText(lines: readonly ExcerptLine[], budget: number): string {
  const lineText = (line: ExcerptLine): string =>
    (line.kind === "output" || line.kind === "failure" ? "| " : "") +
    piecesOf(line)
      .map(({ text }) => text)
      .join("");
  return fitted(lines, budget)
    .flatMap((group) => (group.fits ? group.lines.map(lineText) : [`[${leftOut(group.lines)}]`]))
    .join("\n");
}

/** Each gets what it needs, and only the largest share what is then left. */
export function fairShares(needs: readonly number[], budget: number): number[] {
  let [left, most] = [budget, Infinity];
  for (const [index, need] of needs.toSorted((a, b) => a - b).entries()) {
    const share = left / (needs.length - index);
    if (need > share) {
      most = share;
      break;
    }
    left -= need;
  }
  return needs.map((need) => Math.min(need, most));
}
