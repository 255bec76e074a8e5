/** A line of a hunk. `line` is its number in the new file; for a removed line, the place where it was. */
export type PatchLine = { mark: "+" | "-" | " "; text: string; line: number };
export type Hunk = PatchLine[];

/** The hunks of one file's unified diff. A line that differs only in its ending counts as unchanged. */
export function readHunks(patch: string): Hunk[] {
  const hunks: Hunk[] = [];
  let line = 0;
  for (const row of patch.split("\n")) {
    const header = /^@@ -[\d,]+ \+(\d+)/.exec(row);
    const mark = row[0];
    if (header) {
      hunks.push([]);
      line = Math.max(Number(header[1]), 1);
    } else if (mark === "+" || mark === "-" || mark === " ") {
      hunks.at(-1)?.push({ mark, text: row.slice(1).replace(/^\uFEFF|\r$/g, ""), line });
      if (mark !== "-") line++;
    }
  }
  return hunks.map(withoutRestatedLines);
}

/** The part of each hunk that lies in a Rust `mod tests`. Git names the enclosing item in a hunk's header. */
export function inlineTestHunks(patch: string): Hunk[] {
  const opensModule = /(?:^|@@ )(?:pub )?mod tests? \{/;
  const headers = patch.split("\n").filter((row) => row.startsWith("@@ -"));
  return readHunks(patch).map((hunk, index) => {
    let isInside = opensModule.test(headers[index] ?? "");
    return hunk.filter(({ mark, text }) => {
      if (mark !== "+" && /^[}\w]/.test(text)) isInside = opensModule.test(text);
      return isInside;
    });
  });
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

/** The replacement of one text by another, as a hunk. */
export function replacementHunk(before: string, after: string): Hunk {
  const marked = (mark: "+" | "-", text: string): Hunk =>
    text.split(/\r?\n/).map((row, index) => ({ mark, text: row, line: index + 1 }));
  return [...marked("-", before), ...marked("+", after)];
}
