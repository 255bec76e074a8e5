import { filePatches } from "../../git/patch-rows.ts";
import { type Exhibit, linesOf } from "./exhibit.ts";

export const PATCH_RULE = `There is one block for each file. Its numbers are those of the file as it is now, so line 12 of \
the block named src/app.js is src/app.js:12. Removed lines have no number: for those, and for a deleted file, use the \
block's \`path\` as it stands.`;

/** A git patch without renames, stored at `path`, as one exhibit for each file. */
export function patchExhibits(path: string, patch: string): Exhibit[] {
  const lines = linesOf(patch);
  return filePatches(patch).map(({ path: name, from, to, rows }) => {
    const numbers: (number | undefined)[] = [];
    for (const { at, kind, line } of rows) if (kind !== "removed") numbers[at - from] = line;
    const text = `${lines.slice(from - 1, to).join("\n")}\n`;
    return { name, path: `${path}:${from}-${to}`, read: () => text, lineNumber: (index) => numbers[index] };
  });
}
