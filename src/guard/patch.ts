import { parsePatch } from "diff";
import { type Hunk, runsOf } from "./source-text.ts";

/**
 * One file's unified diff as a single hunk. `text` is the new file, and supplies the lines that the diff leaves out. A line
 * that differs only in its ending counts as unchanged.
 */
export function readPatch(patch = "", text = ""): Hunk {
  const unchanged = text.split(/\r?\n/);
  const hunk: Hunk = [];
  let line = 1;
  const fillUpTo = (end: number): void => {
    for (; line < end && line <= unchanged.length; line++)
      hunk.push({ mark: " ", text: unchanged[line - 1] ?? "", line });
  };
  for (const { newStart, lines } of parsePatch(patch).flatMap(({ hunks }) => hunks)) {
    if (text) fillUpTo(newStart);
    line = Math.max(newStart, 1);
    for (const row of lines) {
      const [mark] = row;
      if (mark !== "+" && mark !== "-" && mark !== " ") continue;
      hunk.push({ mark, text: row.slice(1).replace(/^\uFEFF|\r$/g, ""), line });
      if (mark !== "-") line++;
    }
  }
  if (text) fillUpTo(Number.POSITIVE_INFINITY);
  return runsOf(hunk).flatMap(withoutRestatedLines);
}

/** Git shows a last line that gains its newline as removed and then added again. */
function withoutRestatedLines(run: Hunk): Hunk {
  const removed = run.filter(({ mark }) => mark === "-");
  let matched = 0;
  const kept = run.flatMap((line): Hunk => {
    if (line.mark === "-") return [];
    if (removed[matched]?.text !== line.text) return [line];
    matched++;
    return [{ ...line, mark: " " }];
  });
  return [...kept, ...removed.slice(matched)];
}
