import { parsePatch, type StructuredPatch } from "diff";
import type { Change } from "../../machines/schemas/results.ts";
import { unlessThrows } from "../errors.ts";

interface PatchRow {
  /** Its line in the whole patch. */
  at: number;
  kind: "added" | "removed" | "context" | "note";
  /** Its line in the file: before the change for a removed row, and otherwise after it. A note has none. */
  line?: number;
  text: string;
}

export interface FilePatch extends Change {
  /** The first and last of its lines in the whole patch. */
  from: number;
  to: number;
  /** The start of its hash on each side where it exists, unless only its mode changed. */
  blobs: { before?: string; after?: string };
  rows: PatchRow[];
}

/** Git writes zeros for a side that has no such file. */
const INDEX_LINE = /^index (?:0+|([\da-f]+))\.\.(?:0+|([\da-f]+))(?: \d+)?$/m;
const KINDS: Record<string, PatchRow["kind"]> = { "+": "added", "-": "removed", " ": "context" };

/** The files of a git patch without renames. */
export function filePatches(patch: string): FilePatch[] {
  let to = 0;
  return (patch === "" ? [] : patch.split(/(?<=\n)(?=diff --git )/)).map((text) => {
    const lines = text.replace(/\n$/, "").split("\n");
    const from = to + 1;
    to += lines.length;
    // Masking a secret of several lines can leave a hunk with other counts than its header has.
    const header = unlessThrows(() => parsePatch(text)[0]) ?? unlessThrows(() => parsePatch(lines[0] ?? "")[0]);
    const name = (header?.isDelete ? header.oldFileName : header?.newFileName) ?? "";
    const [, before, after] = INDEX_LINE.exec(text) ?? [];
    return {
      path: name.replace(/^[ab]\//, ""),
      status: header?.isCreate ? "added" : header?.isDelete ? "deleted" : "modified",
      from,
      to,
      blobs: { before, after },
      rows: rowsOf(lines, from, header?.hunks ?? []),
    };
  });
}

/** Without hunks, as when only the mode changed, all that follows the first line is a note. */
function rowsOf(lines: string[], from: number, hunks: StructuredPatch["hunks"]): PatchRow[] {
  const note = (index: number): PatchRow => ({ at: from + index, kind: "note", text: lines[index] ?? "" });
  if (hunks.length === 0) return lines.map((_, index) => note(index)).slice(1);
  const rows: PatchRow[] = [];
  let index = lines.findIndex((line) => line.startsWith("@@"));
  for (const hunk of hunks) {
    let { oldStart: before, newStart: after } = hunk;
    rows.push(note(index++));
    for (const text of hunk.lines) {
      const kind = KINDS[text.charAt(0)];
      rows.push(kind ? { at: from + index, kind, line: kind === "removed" ? before : after, text } : note(index));
      if (kind === "removed" || kind === "context") before++;
      if (kind === "added" || kind === "context") after++;
      index++;
    }
  }
  return rows;
}
