import type { Matcher } from "../../machines/schemas/plan.ts";
import { redactDeep } from "../evidence/redaction.ts";
import type { PassContext } from "./pass-context.ts";
import { excerpt, shorten } from "./readable.ts";
import { testWithin } from "./regex.ts";

/** What a check saw. When `truncated`, `text` is only its start. */
export interface Observed {
  text: string;
  truncated: boolean;
}

/** What is left of a check's time, and what its reasons must not show. */
export type Judging = Pick<PassContext, "secrets" | "signal"> & { timeoutMs: number };

type Answer = boolean | "truncated" | "slow";

/** A command that used nearly all its time is still judged. */
const LEAST_JUDGING_MS = 2000;

export function judgingAfter(usedMs: number, timeoutSeconds: number, { secrets, signal }: PassContext): Judging {
  return { secrets, signal, timeoutMs: Math.max(LEAST_JUDGING_MS, timeoutSeconds * 1000 - usedMs) };
}

function describeMatcher(matcher: Matcher, secrets: readonly string[], negated = false): string {
  const verb = negated ? "not to" : "to";
  if (typeof matcher === "string") return `${verb} match /${shorten(redactDeep(matcher, secrets))}/`;
  if ("not" in matcher) return describeMatcher(matcher.not, secrets, !negated);
  const [relation, text] = "contains" in matcher ? ["contain", matcher.contains] : ["equal", matcher.equals];
  return `${verb} ${relation} ${excerpt(text, secrets)}`;
}

async function search(source: string, { text, truncated }: Observed, judging: Judging): Promise<Answer> {
  // In a truncated text, only a match that cannot have seen the cut is sure to hold for the whole.
  if (truncated && /\(\?[=!]/.test(source)) return "truncated";
  const found = await testWithin(new RegExp(truncated ? `(?:${source})(?=[^]{2})` : source, "m"), text, judging);
  if (found === undefined) return "slow";
  return found || (truncated && "truncated");
}

async function answer(matcher: Matcher, observed: Observed, judging: Judging): Promise<Answer> {
  if (typeof matcher === "string") return search(matcher, observed, judging);
  if ("not" in matcher) {
    const inner = await answer(matcher.not, observed, judging);
    return typeof inner === "boolean" ? !inner : inner;
  }
  if ("contains" in matcher) return observed.text.includes(matcher.contains) || (observed.truncated && "truncated");
  const lessFinalNewline = (text: string): string => text.replace(/\r?\n$/, "");
  return !observed.truncated && lessFinalNewline(observed.text) === lessFinalNewline(matcher.equals);
}

/** Why `observed` falls short of the matcher, if it does. What cannot be decided falls short. */
export async function textFaults(
  subject: string,
  matcher: Matcher | undefined,
  observed: Observed,
  judging: Judging,
): Promise<string[]> {
  if (matcher === undefined) return [];
  const result = await answer(matcher, observed, judging);
  if (result === true) return [];
  const expected = `expected ${subject} ${describeMatcher(matcher, judging.secrets)}`;
  if (result === "slow") return [`${expected}, but the regular expression did not finish in time`];
  if (result === "truncated") return [`${expected}, but it is over 10 MB and its start does not settle that`];
  const unseen = /\x1b\[|\r\n|^\uFEFF/.test(observed.text) ? " (less its colour codes, CRs or BOM)" : "";
  return [`${expected}, got ${excerpt(observed.text, judging.secrets)}${unseen}`];
}

export function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** Objects may have further keys; arrays must agree in length and order. */
export function jsonFaults(expected: unknown, actual: unknown, secrets: readonly string[], path = "json"): string[] {
  if (isRecord(expected) && isRecord(actual)) {
    return Object.entries(expected).flatMap(([key, value]) =>
      jsonFaults(value, Object.hasOwn(actual, key) ? actual[key] : undefined, secrets, `${path}.${key}`),
    );
  }
  if (Array.isArray(expected) && Array.isArray(actual)) {
    if (expected.length !== actual.length)
      return [`expected ${path} to have ${expected.length} items, got ${actual.length}`];
    return expected.flatMap((value, index) => jsonFaults(value, actual[index], secrets, `${path}[${index}]`));
  }
  const show = (value: unknown): string => {
    if (typeof value === "object" && value !== null) return Array.isArray(value) ? "an array" : "an object";
    // The key decides whether a value is a secret.
    const [masked] = Object.values(redactDeep({ [path.split(".").at(-1) ?? ""]: value }, secrets));
    return shorten(JSON.stringify(masked) ?? "nothing");
  };
  return expected === actual ? [] : [`expected ${path} to be ${show(expected)}, got ${show(actual)}`];
}
