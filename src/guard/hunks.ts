/** A line of a hunk. `line` is its number in the new file; for a removed line, the place where it was. */
export type PatchLine = { mark: "+" | "-" | " "; text: string; line: number };
export type Hunk = PatchLine[];

/** The replacement of one text by another, as a hunk. */
export function replacementHunk(before: string, after: string): Hunk {
  const marked = (mark: "+" | "-", text: string): Hunk =>
    text.split(/\r?\n/).map((row, index) => ({ mark, text: row, line: index + 1 }));
  return [...marked("-", before), ...marked("+", after)];
}
