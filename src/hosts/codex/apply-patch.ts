// Codex edits files with a patch format of its own: a header for each file, then lines marked as in a unified diff.
import type { Write } from "../../guard/effects.ts";

interface PatchSection {
  action: string;
  path: string;
  movedTo?: string;
  /** The marked lines, split at each `@@`. */
  chunks: string[][];
}

const HEADER = /^\*\*\* (Add File|Update File|Delete File|Move to):(.*)$/s;

export function patchWrites(patch: string): Write[] {
  const sections: PatchSection[] = [];
  for (const line of patch.split(/\r?\n/)) {
    const open = sections.at(-1);
    // Codex forgives an indented header, except within an update, where such a line is context.
    const isContext = open?.action === "Update File" && line.startsWith(" ");
    const [, action, name = ""] = (isContext ? null : HEADER.exec(line.trim())) ?? [];
    if (action === "Move to" && open) open.movedTo = name.trim();
    else if (action) sections.push({ action, path: name.trim(), chunks: [[]] });
    else if (line.startsWith("@@")) open?.chunks.push([]);
    else if (!line.startsWith("***")) open?.chunks.at(-1)?.push(line);
  }
  return sections.flatMap(writesOf);
}

function writesOf({ action, path, movedTo, chunks }: PatchSection): Write[] {
  const removal: Write = { type: "write", kind: "alter", path };
  if (action === "Delete File") return [removal];
  const writes = chunks.map((lines): Write => {
    const without = (mark: string): string =>
      lines.flatMap((line) => (line.startsWith(mark) ? [] : line.slice(1))).join("\n");
    const text = { before: without("+"), after: without("-"), isWhole: action === "Add File" };
    return { type: "write", kind: "write", path: movedTo ?? path, text };
  });
  return movedTo === undefined ? writes : [removal, ...writes];
}
