import { readFrontMatter } from "../../text/front-matter.ts";
import { isRecord } from "../kinds/matchers.ts";
import type { Contract } from "../../../machines/schemas/plan.ts";
import { quote } from "../output/readable.ts";
import { parseScript } from "../../guard/shell/bash-syntax.ts";

export interface PlanData {
  data: Record<string, unknown>;
  body: string;
  /** The comment that ends each unquoted value, by that value. */
  comments: Map<string, string[]>;
}

const MAX_PLAN_BYTES = 1024 * 1024;
const MAX_DEPTH = 40;

const JSON_KEYS = /^criteria\/\d+\/(?:expect\/json|http\/body)$/;
const NUMBER_KEYS = /^(?:services\/[^/]+\/port|criteria\/\d+\/(?:timeout|expect\/(?:status|exit)))$/;
const BOOLEAN_KEYS = /^(?:refactor|network|criteria\/\d+\/expect\/exists)$/;

/** Aliases can make a few lines stand for gigabytes, or for a cycle, so the data is measured before it is copied. */
function requireBounded(data: unknown): void {
  let room = MAX_PLAN_BYTES;
  const visit = (value: unknown, depth: number): void => {
    room -= typeof value === "string" ? value.length + 1 : 1;
    if (room < 0) throw new Error("its aliases expand to more than 1 MB");
    if (depth > MAX_DEPTH) throw new Error(`it nests more than ${MAX_DEPTH} levels deep`);
    if (typeof value === "string" && value.includes("\0")) throw new Error("a value holds a NUL character");
    if (typeof value !== "object" || value === null) return;
    for (const [key, item] of Object.entries(value)) {
      if (key === "__proto__") throw new Error("__proto__ cannot be a key");
      if (!Array.isArray(value)) room -= key.length;
      visit(item, depth + 1);
    }
  };
  visit(data, 0);
}

/** The key decides a value's type, not its quotes: `status: "200"` is a number, and `contains: 1.10` is text. */
function settleTypes(text: unknown, typed: unknown, path: string[]): unknown {
  const key = path.join("/");
  if (JSON_KEYS.test(key)) return typed;
  if (Array.isArray(text) && Array.isArray(typed)) {
    return text.map((item, index) => settleTypes(item, typed[index], [...path, String(index)]));
  }
  if (isRecord(text) && isRecord(typed)) {
    return Object.fromEntries(
      Object.entries(text).map(([name, item]) => [name, settleTypes(item, typed[name], [...path, name])]),
    );
  }
  if (typeof text !== "string") return text;
  if (NUMBER_KEYS.test(key) && /^\d+(?:\.\d+)?$/.test(text)) return Number(text);
  if (BOOLEAN_KEYS.test(key) && /^(?:true|false)$/i.test(text)) return text.toLowerCase() === "true";
  return text;
}

/** A plan's front matter as plain, bounded data. Throws with what is wrong with the file. */
export function readPlanData(text: string): PlanData {
  if (Buffer.byteLength(text) > MAX_PLAN_BYTES) throw new Error("the plan is over 1 MB");
  const { data: asText, body, comments } = readFrontMatter(text, true);
  requireBounded(asText);
  const data = settleTypes(asText, readFrontMatter(text).data, []);
  if (!isRecord(data) || Object.keys(data).length === 0) {
    throw new Error(
      'there is none. A plan starts with a "---" line, then "criteria:" and its list, then another "---" line',
    );
  }
  // An optional section that is left empty is the same as none.
  return { data: Object.fromEntries(Object.entries(data).filter(([, value]) => value !== null)), body, comments };
}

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
  return isShell && (text.endsWith("\\") || parseScript(text).errors.length > 0);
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
