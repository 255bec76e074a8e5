import type { Matcher } from "../../../machines/schemas/plan.ts";
import { redactDeep } from "../../evidence/redaction.ts";
import { regexLiteral } from "../../text/regex-literal.ts";
import { excerpt, shorten, withoutColour, withPlainLineEnds } from "../output/readable.ts";
import { searchWithin } from "./regex.ts";

/** What a check saw. When `truncated`, `text` is only its start. */
export interface Observed {
  text: string;
  truncated: boolean;
  /** Why `text` is not what a person would see, so that no matcher can judge it. */
  undecodable?: string;
  /** Parts of `text` that would not be recognised as secrets out of their place. */
  secrets?: string[];
}

export type Expectations = Partial<Record<"stdout" | "stderr" | "body" | "content", Matcher>> & { json?: unknown };

type Demand = { relation: "match" | "contain" | "equal"; text: string; isNegated: boolean };
type MatchResult = boolean | "truncated" | "slow";

const SOUGHT_KEYS = 4;
const NAMES_CONTROL = /\\(?:x[01]|u00[01]|0\d|c[A-Z])/i;
const NAMES_COLOUR = /\x1b|\[[\d;]+m|\\\[\S{0,12}m/;

/** A command that used nearly all its time is still judged. */
const LEAST_JUDGING_MS = 2000;

/** What a matcher asks, however many times it is negated. */
export function demandOf(matcher: Matcher, isNegated = false): Demand {
  if (typeof matcher === "string") return { relation: "match", text: matcher, isNegated };
  if ("not" in matcher) return demandOf(matcher.not, !isNegated);
  if ("contains" in matcher) return { relation: "contain", text: matcher.contains, isNegated };
  return { relation: "equal", text: matcher.equals, isNegated };
}

function describeDemand({ relation, text, isNegated }: Demand, secrets?: string[]): string {
  const shown = relation === "match" ? `/${shorten(redactDeep(text, secrets))}/` : excerpt(text, secrets);
  return `${isNegated ? "not to" : "to"} ${relation} ${shown}`;
}

/** A check's `expect` in words. */
export function describeExpectations(expect: Expectations): string {
  const { stdout, stderr, body, content, ...others } = expect;
  return [
    ...Object.entries(others).map(([name, value]) => `${name} ${shorten(JSON.stringify(value))}`),
    ...Object.entries({ stdout, stderr, body, content }).flatMap(([name, matcher]) =>
      matcher === undefined ? [] : `${name} ${describeDemand(demandOf(matcher))}`,
    ),
  ].join(", ");
}

/** Whether the relation holds, before any negation. */
function answer({ relation, text: wanted }: Demand, { text, truncated }: Observed, msLeft: number): MatchResult {
  if (relation === "equal") return !truncated && text.replace(/\r?\n$/, "") === wanted.replace(/\r?\n$/, "");
  if (relation === "contain") return text.includes(wanted) || (truncated && "truncated");
  // In a truncated text, only a match that cannot have seen the cut is sure to hold for the whole.
  if (truncated && /\(\?[=!]/.test(wanted)) return "truncated";
  const pattern = new RegExp(truncated ? `(?:${wanted})(?=[^]{2})` : wanted, "m");
  const found = searchWithin(pattern, text, Math.max(LEAST_JUDGING_MS, msLeft));
  return found === undefined ? "slow" : found >= 0 || (truncated && "truncated");
}

/** What the matcher looks for, whether it is to be there or not. */
export function soughtBy(matcher: Matcher | undefined): RegExp[] {
  if (typeof matcher === "string") return [new RegExp(matcher, "m")];
  if (matcher === undefined || "equals" in matcher) return [];
  return "not" in matcher ? soughtBy(matcher.not) : [new RegExp(regexLiteral(matcher.contains))];
}

/** All that a check's `expect` looks for in its output. A key of a JSON body is sought with whatever value it has. */
export function soughtIn({ stdout, stderr, body, content, json }: Expectations): RegExp[] {
  const keys = isRecord(json) ? Object.keys(json).slice(0, SOUGHT_KEYS) : [];
  return [
    ...[stdout, stderr, body, content].flatMap(soughtBy),
    ...keys.map((key) => new RegExp(`${regexLiteral(JSON.stringify(key))}(?:\\s*:\\s*[^,{}[\\]\\n]{1,200})?`)),
  ];
}

/** Text as a person sees it. A matcher that names a colour code, a CR or a BOM is about them, and sees them. */
function asSeenBy({ text: written }: Demand, text: string): string {
  const isAboutControls = NAMES_CONTROL.test(written);
  const plain = isAboutControls || NAMES_COLOUR.test(written) ? text : withoutColour(text);
  const unmarked = /\uFEFF|\\uFEFF/i.test(written) ? plain : plain.replace(/^\uFEFF/, "");
  return isAboutControls || /\r|\\r/.test(written) ? unmarked : withPlainLineEnds(unmarked);
}

/** Why `observed` falls short of the matcher, if it does. What cannot be decided falls short. */
export function textFaults(
  subject: string,
  matcher: Matcher | undefined,
  observed: Observed,
  msLeft: number,
): string[] {
  if (matcher === undefined) return [];
  const demand = demandOf(matcher);
  const expected = `expected ${subject} ${describeDemand(demand, observed.secrets)}`;
  if (observed.undecodable) return [`${expected}, but it cannot be decoded: ${observed.undecodable}`];
  const text = asSeenBy(demand, observed.text);
  const result = answer(demand, { ...observed, text }, msLeft);
  if (result === !demand.isNegated) return [];
  if (result === "slow") return [`${expected}, but the regular expression did not finish in time`];
  if (result === "truncated") return [`${expected}, but it is over 10 MB and its start does not settle that`];
  const unseen = /\x1b\[|\r\n|^\uFEFF/.test(text) ? " (less its colour codes, CRs or BOM)" : "";
  return [`${expected}, got ${excerpt(text, observed.secrets)}${unseen}`];
}

export function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** Objects may have further keys; arrays must agree in length and order. */
export function jsonFaults(expected: unknown, actual: unknown, path = "json"): string[] {
  if (isRecord(expected) && isRecord(actual)) {
    return Object.entries(expected).flatMap(([key, value]) =>
      jsonFaults(value, Object.hasOwn(actual, key) ? actual[key] : undefined, `${path}.${key}`),
    );
  }
  if (Array.isArray(expected) && Array.isArray(actual)) {
    if (expected.length !== actual.length)
      return [`expected ${path} to have ${expected.length} items, got ${actual.length}`];
    return expected.flatMap((value, index) => jsonFaults(value, actual[index], `${path}[${index}]`));
  }
  const show = (value: unknown): string => {
    if (typeof value === "object" && value !== null) return Array.isArray(value) ? "an array" : "an object";
    // The key decides whether a value is a secret.
    const [masked] = Object.values(redactDeep({ [path.split(".").at(-1) ?? ""]: value }));
    return shorten(JSON.stringify(masked) ?? "nothing");
  };
  return expected === actual ? [] : [`expected ${path} to be ${show(expected)}, got ${show(actual)}`];
}
