import { failureLines, lineAround, type TextRange } from "./failure-lines.ts";
import { searchWithin } from "../kinds/regex.ts";

const HEAD_SHARE = 0.15;
const TAIL_SHARE = 0.25;
/** What follows a failing line is mostly its message and its place. */
const AFTER_FAILURE = 500;
const MOST_FAILURES_WEIGHED = 200;

/** Moves an index back to the start of its line if that is near, and never leaves it within a character. */
function snap(text: string, index: number): number {
  const { start } = lineAround(text, index);
  if (start === 0 || text[start - 1] === "\n") return start;
  return /[\udc00-\udfff]/.test(text.charAt(index)) ? index - 1 : index;
}

function merged(spans: TextRange[]): TextRange[] {
  const result: TextRange[] = [];
  for (const span of spans.toSorted((a, b) => a.start - b.start)) {
    const last = result.at(-1);
    if (last && span.start <= last.end + 1) last.end = Math.max(last.end, span.end);
    else result.push({ ...span });
  }
  return result;
}

function lengthOf(spans: TextRange[]): number {
  return spans.reduce((sum, { start, end }) => sum + end - start, 0);
}

/**
 * The parts of `text` to keep, in order and about `room` characters in all: its ends, what each of `sought` first
 * matches, and as many failing lines as fit.
 */
export function partsToKeep(text: string, room: number, sought: RegExp[] = []): TextRange[] {
  if (text.length <= room) return [{ start: 0, end: text.length }];
  const ends = (head: number, tail: number): TextRange[] => [
    { start: 0, end: snap(text, Math.floor(head)) },
    { start: snap(text, text.length - Math.floor(tail)), end: text.length },
  ];
  const matches = sought.map((pattern) => searchWithin(pattern, text) ?? -1).filter((index) => index >= 0);
  let kept = merged([...ends(room * HEAD_SHARE, room * TAIL_SHARE), ...matches.map((at) => lineAround(text, at))]);
  let weighed = 0;
  for (const { start, end } of failureLines(text)) {
    const withContext = { start, end: Math.max(end, snap(text, Math.min(text.length, end + AFTER_FAILURE))) };
    // Once most of the room is taken, more failures are worth more than more about each.
    const more = merged([...kept, lengthOf(kept) < room * 0.7 ? withContext : { start, end }]);
    if (lengthOf(more) > room || ++weighed > MOST_FAILURES_WEIGHED) break;
    kept = more;
  }
  const spare = Math.max(0, room - lengthOf(kept)) / 2;
  return merged([...kept, ...ends(room * HEAD_SHARE + spare, room * TAIL_SHARE + spare)]);
}
