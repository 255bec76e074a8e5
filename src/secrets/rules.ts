import { regexLiteral } from "../text/regex-literal.ts";

export const MASK = "[REDACTED]";

export interface SecretSpan {
  start: number;
  end: number;
  /** Goes around the mask where it stands for a bare JSON value. */
  quote?: string;
  /** The value is a credential by its own shape, and not only by where it stands. */
  isCertain?: boolean;
}

/** One way to find secrets: a keyword, what must follow it, and where the secrets then are. */
export interface SecretRule {
  /** Separated by spaces. Each has three characters or more. */
  keywords: string;
  /** Its flags hold for the keywords too. */
  rest: RegExp;
  /** Adds what it finds. It may return a position before which the rule is not to be tried again. */
  read(text: string, match: RegExpExecArray, spans: SecretSpan[]): number | void;
}

/** Reads a text once, and tries each rule only where one of its keywords may start. */
export function finderOf(rules: SecretRule[]): (text: string) => SecretSpan[] {
  const isUsed = new Uint8Array(0x8000);
  const rulesAt = new Map<number, (SecretRule & { pattern: RegExp; from: number })[]>();
  const compiled = rules.map((rule) => {
    const keywords = rule.keywords.split(" ");
    const choices = keywords.map(regexLiteral).join("|");
    // An open-ended repeat overflows the matcher's stack on a word of many megabytes, so each gets a limit.
    const rest = rule.rest.source.replaceAll(",}", ",8192}");
    const entry = { ...rule, pattern: new RegExp(`(?:${choices})(?:${rest})`, `${rule.rest.flags}y`), from: 0 };
    const slots = keywords.map((keyword) => slotAt(keyword, 0));
    for (const slot of new Set(slots)) {
      isUsed[slot] = 1;
      rulesAt.set(slot, [...(rulesAt.get(slot) ?? []), entry]);
    }
    return entry;
  });
  const tryRules = (text: string, start: number, spans: SecretSpan[]): void => {
    for (const rule of rulesAt.get(slotAt(text, start)) ?? []) {
      if (start < rule.from) continue;
      rule.pattern.lastIndex = start;
      const match = rule.pattern.exec(text);
      if (match) rule.from = rule.read(text, match, spans) ?? endOf(match);
    }
  };
  return (text) => {
    const spans: SecretSpan[] = [];
    for (const rule of compiled) rule.from = 0;
    for (let at = nextKeyword(isUsed, text, 0); at >= 0; at = nextKeyword(isUsed, text, at + 1))
      tryRules(text, at, spans);
    return spans;
  };
}

/** Every character of every capture passes through this loop. */
function nextKeyword(isUsed: Uint8Array, text: string, from: number): number {
  const { length } = text;
  for (let at = from, slot = 0; at < length; at++) {
    slot = ((slot << 5) | (text.charCodeAt(at) & 31)) & 0x7fff;
    if (isUsed[slot] === 1 && at - from >= 2) return at - 2;
  }
  return -1;
}

/** The low five bits of three characters, which makes the two cases one. */
function slotAt(text: string, at: number): number {
  return ((text.charCodeAt(at) & 31) << 10) | ((text.charCodeAt(at + 1) & 31) << 5) | (text.charCodeAt(at + 2) & 31);
}

export function endOf(match: RegExpExecArray): number {
  return match.index + match[0].length;
}
