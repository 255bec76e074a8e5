import { isForLocalService, isMadeUp } from "./made-up.ts";
import { PRIVATE_KEY_RULES } from "./private-keys.ts";
import { finderOf, MASK, type SecretSpan } from "./rules.ts";
import { ASSIGNMENT_RULE } from "./secret-assignments.ts";
import { SHAPE_RULES } from "./secret-shapes.ts";

/** Replacing a shorter value would hit ordinary text, and show what the value is by where the masks fall. */
const SHORTEST_KNOWN_VALUE = 6;

let findByRules: ((text: string) => SecretSpan[]) | undefined;

/** Masks every secret. The text keeps its number of lines, JSON stays JSON, and a second pass changes nothing. */
export function redactSecrets(text: string, knownValues: readonly string[] = []): string {
  return maskSpans(text, findSecrets(text, knownValues), 0, text.length);
}

/** For text that must still work when it is run: a password stays if it is plainly made up, or is for a local service. */
export function redactRealSecrets(text: string, knownValues: readonly string[]): string {
  const mayStay = (span: SecretSpan): boolean =>
    isMadeUp(text.slice(span.start, span.end)) || isForLocalService(text, span);
  const real = findAll(text, knownValues).filter((span) => span.isCertain || !mayStay(span));
  const spans = real.flatMap((span) => (span.isCertain ? span : betweenOperators(text, span)));
  return maskSpans(text, merge(spans), 0, text.length);
}

/** Where the secrets are: in order, apart, and none across a line break. */
export function findSecrets(text: string, knownValues: readonly string[]): SecretSpan[] {
  return merge(findAll(text, knownValues));
}

function findAll(text: string, knownValues: readonly string[]): SecretSpan[] {
  findByRules ??= finderOf([...SHAPE_RULES, ...PRIVATE_KEY_RULES, ASSIGNMENT_RULE]);
  return [...findKnownValues(text, knownValues), ...findByRules(text)];
}

/**
 * The user consents to a command as it is shown, so no mask may hide the `reboot` of `PASSWORD=a;reboot`. In quotes or in a
 * URL all of the value is masked but its operators.
 */
function betweenOperators(text: string, span: SecretSpan): SecretSpan[] {
  const parts = Array.from(text.slice(span.start, span.end).matchAll(/[^;|&<>`()]+/g), ({ 0: part, index }) => ({
    ...span,
    start: span.start + index,
    end: span.start + index + part.length,
  }));
  const isEnclosed = /["']/.test(text.charAt(span.start - 1)) || text[span.end] === "@";
  return isEnclosed ? parts : parts.filter(({ start }) => start === span.start);
}

function merge(found: SecretSpan[]): SecretSpan[] {
  const merged: SecretSpan[] = [];
  for (const span of found.sort((a, b) => a.start - b.start)) {
    const last = merged.at(-1);
    if (last && span.start <= last.end) last.end = Math.max(last.end, span.end);
    else merged.push(span);
  }
  return merged;
}

/** The text between `from` and `to`, masked. A span that began before `from` already has its mask. */
export function maskSpans(text: string, spans: readonly SecretSpan[], from: number, to: number): string {
  let masked = "";
  let position = from;
  for (const { start, end, quote = "" } of spans) {
    if (end <= from || start >= to) continue;
    if (start >= from) masked += text.slice(position, start) + quote + MASK + quote;
    position = end;
  }
  return masked + text.slice(position, to);
}

function findKnownValues(text: string, values: readonly string[]): SecretSpan[] {
  const spans: SecretSpan[] = [];
  for (const spelling of new Set(values.flatMap(spellingsOf))) {
    for (let start = text.indexOf(spelling); start >= 0; start = text.indexOf(spelling, start + spelling.length)) {
      spans.push({ start, end: start + spelling.length, isCertain: true });
    }
  }
  return spans;
}

/** Each line of a value, as it is, in JSON, in JSON inside JSON, and in a URL. */
function spellingsOf(value: string): string[] {
  const inJson = (text: string): string => JSON.stringify(text).slice(1, -1);
  return value
    .split(/[\r\n]/)
    .map((line) => line.trim())
    .filter((line) => line.length >= SHORTEST_KNOWN_VALUE && !MASK.includes(line))
    .flatMap((line) => [line, inJson(line), inJson(inJson(line)), line.replace(/[ -~]+/g, encodeURIComponent)]);
}
