import type * as z from "zod";
import { describeIssues } from "../text/schema-errors.ts";

type Problem = { ok: false; problem: string };
type Found = { ok: true; value: unknown } | Problem;

/** A run of text between matching braces. */
interface Braced {
  start: number;
  end: number;
  repeatedKey?: string;
}

const MAX_ISSUES = 5;

/** Reads an agent's reply: one JSON object, alone, fenced or beside prose. Whatever needs a guess is a problem. */
export function parseReply<Reply>(text: string, schema: z.ZodType<Reply>): { ok: true; reply: Reply } | Problem {
  const found = findOnlyObject(text.trim());
  if (!found.ok) return found;
  const parsed = schema.safeParse(found.value);
  if (parsed.success) return { ok: true, reply: parsed.data };
  return problem(`does not fit the format: ${describeIssues(parsed.error).slice(0, MAX_ISSUES).join("; ")}`);
}

function findOnlyObject(text: string): Found {
  if (text === "") return problem("is empty");
  let only: (Braced & { source: string }) | undefined;
  for (let start = text.indexOf("{"); start !== -1; ) {
    const braced = scanBraces(text, start);
    if (!braced) return problem("has JSON that is cut off before its closing brace");
    const source = text.slice(start, braced.end);
    // Braces without a colon, such as ${name}, are prose.
    if (source.includes(":") || source === text) {
      if (only && only.source !== source) return problem("holds more than one object");
      only = { ...braced, source };
    }
    start = text.indexOf("{", braced.end);
  }
  if (!only) return problem("holds no JSON object");
  if (only.repeatedKey !== undefined) return problem(`gives the key ${JSON.stringify(only.repeatedKey)} twice`);
  if (!standsAlone(text, only)) return problem("has its JSON object inside a sentence, a string or a list");
  try {
    return { ok: true, value: JSON.parse(only.source) };
  } catch {
    return problem("is not valid JSON");
  }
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
  for (let at = start; at < text.length; at++) {
    const character = text[at];
    if (character === '"') {
      const from = at;
      for (at++; at < text.length && text[at] !== '"'; at++) if (text[at] === "\\") at++;
      lastString = text.slice(from, at + 1);
    } else if (character === ":" && lastString !== undefined) {
      const key = unquote(lastString);
      if (open.at(-1)?.has(key)) repeatedKey ??= key;
      open.at(-1)?.add(key);
      lastString = undefined;
    } else if (character === "{") {
      open.push(new Set());
    } else if (character === "}") {
      open.pop();
      if (open.length === 0) return { start, end: at + 1, repeatedKey };
    }
  }
  return undefined;
}

function unquote(literal: string): string {
  try {
    return JSON.parse(literal);
  } catch {
    return literal;
  }
}

function problem(what: string): Problem {
  return { ok: false, problem: `The reply ${what}` };
}
