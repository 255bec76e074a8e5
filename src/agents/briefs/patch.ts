import { type Exhibit, linesOf } from "./exhibit.ts";

const FILE_HEADER = "diff --git ";
const HUNK_HEADER = /^@@ -\S+ \+(\d+)/;

export const PATCH_RULE = `There is one block for each file. Its numbers are those of the file as it is now, so line 12 of \
the block named src/app.js is src/app.js:12. Removed lines have no number: for those, and for a deleted file, use the \
block's \`path\` as it stands.`;

/** A git patch without renames, stored at `path`, as one exhibit for each file. */
export function patchExhibits(path: string, patch: string): Exhibit[] {
  if (patch === "") return [];
  let lastLine = 0;
  return patch.split(new RegExp(`(?<=\n)(?=${FILE_HEADER})`)).map((text) => {
    const lines = linesOf(text);
    const numbers = sourceLineNumbers(lines);
    const firstLine = lastLine + 1;
    lastLine += lines.length;
    return {
      name: fileOf(lines[0] ?? ""),
      path: `${path}:${firstLine}-${lastLine}`,
      read: () => text,
      lineNumber: (index) => numbers[index],
    };
  });
}

/** The header names the same path twice, so its middle divides them even when the path has blanks. */
function fileOf(header: string): string {
  const both = header.slice(FILE_HEADER.length);
  return both.slice(Math.ceil(both.length / 2)).replace(/^("?)b\//, "$1");
}

function sourceLineNumbers(lines: string[]): (number | undefined)[] {
  let next: number | undefined;
  return lines.map((line) => {
    const start = HUNK_HEADER.exec(line)?.[1];
    if (start !== undefined) next = Number(start);
    return next !== undefined && /^[ +]/.test(line) ? next++ : undefined;
  });
}
