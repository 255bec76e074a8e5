import type * as z from "zod";
import { describeIssues } from "../text/schema-errors.ts";
import { unlessThrows } from "../errors.ts";

type Problem = { ok: false; problem: string };

/** A run of text between matching braces. */
interface Braced {
  start: number;
  end: number;
  repeatedKey?: string;
}

const MAX_ISSUES = 5;

/** Reads an agent's reply: one JSON object, alone, fenced or beside prose. Whatever needs a guess is a problem. */
export function parseReply<Reply>(text: string, schema: z.ZodType<Reply>): { ok: true; reply: Reply } | Problem {
  const problem = (what: string): Problem => ({ ok: false, problem: `The reply ${what}` });
  const found = findOnlyObject(text.trim());
  if (typeof found === "string") return problem(found);
  const parsed = schema.safeParse(found);
  if (parsed.success) return { ok: true, reply: parsed.data };
  return problem(`does not fit the format: ${describeIssues(parsed.error).slice(0, MAX_ISSUES).join("; ")}`);
}

/** The object, or else what is wrong with the text. */
function findOnlyObject(text: string): object | string {
  if (text === "") return "is empty";
  let only: (Braced & { source: string }) | undefined;
  for (let start = text.indexOf("{"); start !== -1; ) {
    const braced = scanBraces(text, start);
    if (!braced) return "has JSON that is cut off before its closing brace";
    const source = text.slice(start, braced.end);
    // Braces without a colon, such as ${name}, are prose.
    if (source.includes(":") || source === text) {
      if (only && only.source !== source) return "holds more than one object";
      only = { ...braced, source };
    }
    start = text.indexOf("{", braced.end);
  }
  if (!only) return "holds no JSON object";
  if (only.repeatedKey !== undefined) return `gives the key ${JSON.stringify(only.repeatedKey)} twice`;
  if (!standsAlone(text, only)) return "has its JSON object inside a sentence, a string or a list";
  return unlessThrows((): object => JSON.parse(only.source)) ?? "is not valid JSON";
}

/** An object that the text goes on from may be a quotation rather than the answer. */
function standsAlone(text: string, { start, end }: Braced): boolean {
  const [restOfLine = ""] = text.slice(end).split("\n", 1);
  return !text.slice(0, start).trimEnd().endsWith("[") && ["", "```"].includes(restOfLine.trim());
}

/** Follows the brace at `start` to its partner. It looks at keys too, since JSON.parse keeps the last of two silently. */
function scanBraces(text: string, start: number): Braced | undefined {
  const open: Set<string>[] = [];
  let lastString: string | undefined;
  let repeatedKey: string | undefined;
  const tokens = /"[^"\\]*(?:\\[^][^"\\]*)*"?|[{}:]/g;
  tokens.lastIndex = start;
  for (const { 0: token, index } of text.matchAll(tokens)) {
    if (token === "{") open.push(new Set());
    else if (token === "}") open.pop();
    else if (token !== ":") lastString = token;
    else if (lastString !== undefined) {
      const key: string = unlessThrows(() => JSON.parse(lastString ?? "")) ?? lastString;
      if (open.at(-1)?.has(key)) repeatedKey ??= key;
      open.at(-1)?.add(key);
      lastString = undefined;
    }
    if (open.length === 0) return { start, end: index + 1, repeatedKey };
  }
  return undefined;
}
