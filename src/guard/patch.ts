import { parsePatch } from "diff";
import type { Hunk } from "./source-text.ts";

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
  return withoutRestatedLines(hunk);
}

/** Git shows a last line that gains its newline as removed and then added again. */
function withoutRestatedLines(hunk: Hunk): Hunk {
  const lines: Hunk = [];
  let removed: Hunk = [];
  let matched = 0;
  const flush = (): void => {
    for (const line of removed.slice(matched)) lines.push(line);
    [removed, matched] = [[], 0];
  };
  for (const line of hunk) {
    if (line.mark === "-") removed.push(line);
    else if (line.mark === "+" && removed[matched]?.text === line.text) {
      matched++;
      lines.push({ ...line, mark: " " });
    } else {
      if (line.mark === " ") flush();
      lines.push(line);
    }
  }
  flush();
  return lines;
}
