import type { Contract } from "../../../machines/schemas/plan.ts";
import { quote } from "../output/readable.ts";
import { shellSyntaxErrors } from "../../guard/shell/bash-syntax.ts";

const KEYS_WITHOUT_FREE_TEXT = new Set(["id", "kind", "service", "method", "needs"]);

function* textsIn(value: unknown, path: string[]): Generator<[path: string[], text: string]> {
  if (typeof value === "string") yield [path, value];
  if (typeof value !== "object" || value === null) return;
  for (const [key, item] of Object.entries(value)) {
    if (path.includes("expect") || !KEYS_WITHOUT_FREE_TEXT.has(key)) yield* textsIn(item, [...path, key]);
  }
}

/** Whether a comment may well have been meant as the rest of the text. */
function looksCut(path: string[], text: string, comment: string): boolean {
  if (/^\s+#\S/.test(comment)) return true;
  if (path.includes("expect")) return comment.startsWith(" #");
  // Between words, bash too would take " #" for a comment.
  const isShell = path.at(-1) === "run" || path[0] === "prepare";
  return isShell && (text.endsWith("\\") || shellSyntaxErrors(text).length > 0);
}

/** YAML ends an unquoted value at " #", so `contains: order #12` would quietly ask only for `order`. */
export function commentFaults({ criteria, ...rest }: Contract, comments: Map<string, string[]>): string[] {
  const texts = [...textsIn(rest, []), ...criteria.flatMap((criterion) => [...textsIn(criterion, [criterion.id])])];
  return texts.flatMap(([path, text]) => {
    const comment = comments.get(text)?.find((found) => looksCut(path, text, found));
    if (comment === undefined) return [];
    const advice = `Write ${quote(text + comment)} in quotes, or move the comment to a line of its own`;
    return [`${path.join(".")}: YAML takes " #" for a comment, which leaves only ${quote(text)}. ${advice}`];
  });
}
