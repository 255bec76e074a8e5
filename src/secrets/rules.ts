import { regexLiteral } from "../text/regex-literal.ts";

export const MASK = "[REDACTED]";
const SLOTS = 1 << 15;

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

type CompiledRule = SecretRule & { pattern: RegExp; from: number };

/** Reads a text once, and tries each rule only where one of its keywords may start. */
export function finderOf(rules: SecretRule[]): (text: string) => SecretSpan[] {
  const rulesAt = Array.from({ length: SLOTS }, (): CompiledRule[] | undefined => undefined);
  const compiled = rules.map((rule): CompiledRule => {
    const keywords = rule.keywords.split(" ");
    const choices = keywords.map(regexLiteral).join("|");
    // An open-ended repeat overflows the matcher's stack on a word of many megabytes, so each gets a limit.
    const rest = rule.rest.source.replaceAll(",}", ",8192}");
    const entry = { ...rule, pattern: new RegExp(`(?:${choices})(?:${rest})`, `${rule.rest.flags}y`), from: 0 };
    const slots = keywords.map((keyword) => [0, 1, 2].map((at) => keyword.charCodeAt(at)).reduce(slotAfter, 0));
    for (const slot of new Set(slots)) (rulesAt[slot] ??= []).push(entry);
    return entry;
  });
  return (text) => {
    const spans: SecretSpan[] = [];
    for (const rule of compiled) rule.from = 0;
    // Every character of every capture passes through this loop.
    for (let at = 0, slot = 0; at < text.length; at++) {
      slot = slotAfter(slot, text.charCodeAt(at));
      const candidates = rulesAt[slot];
      if (candidates === undefined) continue;
      for (const rule of candidates) {
        if (at - 2 < rule.from) continue;
        rule.pattern.lastIndex = at - 2;
        const match = rule.pattern.exec(text);
        if (match) rule.from = rule.read(text, match, spans) ?? endOf(match);
      }
    }
    return spans;
  };
}

/** The low five bits of the last three characters, which makes the two cases one. */
function slotAfter(slot: number, character: number): number {
  return ((slot << 5) | (character & 31)) & (SLOTS - 1);
}

export function endOf(match: RegExpExecArray): number {
  return match.index + match[0].length;
}
