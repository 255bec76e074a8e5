import { diffJson } from "diff";
import type { Amendment } from "../../../machines/forge/records.ts";
import { type ExcerptLine, linesOf } from "./excerpt.ts";

/** What an amendment changed, as a diff of the plan's entry with a key to a line. */
export function amendmentLines({ before, after }: Amendment): ExcerptLine[] {
  return diffJson(entryOf(before), entryOf(after)).flatMap(({ added, removed, value }) => {
    const [kind, mark] = added
      ? (["added", "+"] as const)
      : removed
        ? (["removed", "-"] as const)
        : (["context", " "] as const);
    return linesOf(value).map((text) => ({ kind, text: mark + text }));
  });
}

/** Masking a secret can leave the stored JSON unreadable. It is then shown as it is. */
function entryOf(json: string): string | object {
  try {
    const entry: unknown = JSON.parse(json);
    return typeof entry === "object" ? (entry ?? "") : json;
  } catch {
    return json;
  }
}
