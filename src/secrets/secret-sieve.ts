import { PRIVATE_KEY_HEADER } from "./private-keys.ts";
import { ASSIGNMENT, secretNameIn } from "./secret-assignments.ts";
import { SECRETS_IN_CONTEXT, VENDOR_SOURCES } from "./secret-shapes.ts";
import { spellingsOf } from "./secrets.ts";

/** `text` is `bytes` read as Latin-1, so that the two share their positions. */
export type Sieve = (bytes: DataView, text: string, from: number, to: number) => boolean;

/** Three characters of five bits each, which also makes the two cases one. */
const OPENING_LENGTH = 3;
const SLOTS = 1 << 15;
const TOKEN = /\\x\w\w|\\.|\[(?:\\.|[^\]\\])*\]|\((?:\?(?:<?[=!]|:))?|./gs;

/**
 * Tells from undecoded UTF-8 whether a stretch could hold a secret. It is built from the redaction's own patterns and
 * never says no where one of them matches, but tries each only where the three bytes are ones that it can begin with.
 */
export function secretSieve(knownValues: readonly string[]): Sieve {
  const shapes = [...VENDOR_SOURCES.map((source) => new RegExp(source)), ...SECRETS_IN_CONTEXT, PRIVATE_KEY_HEADER];
  const assignment = forBytes(ASSIGNMENT);
  const literals = [...new Set(knownValues.flatMap(spellingsOf))].map(literalBytes);
  const isOpening = new Uint8Array(SLOTS);
  const patternsAt = Array.from<RegExp[] | undefined>({ length: SLOTS });
  for (const pattern of [...shapes.map(forBytes), assignment, ...literals]) {
    for (const slot of new Set(openings(pattern.source.match(TOKEN) ?? [], OPENING_LENGTH, 0))) {
      isOpening[slot] = 1;
      (patternsAt[slot] ??= []).push(pattern);
    }
  }
  return (bytes, text, from, to) => {
    for (let at = nextOpening(isOpening, bytes, from, to); at >= 0; at = nextOpening(isOpening, bytes, at + 1, to)) {
      for (const pattern of patternsAt[slotAt(bytes, at)] ?? []) {
        pattern.lastIndex = at;
        const match = pattern.exec(text);
        if (match && (pattern !== assignment || secretNameIn(text, match) !== undefined)) return true;
      }
    }
    return false;
  };
}

function slotAt(bytes: DataView, position: number): number {
  return slotsOf(bytes.getInt32(position)) >> 5;
}

/** The low five bits of each of four bytes. */
function slotsOf(word: number): number {
  return ((word >> 9) & 0xf8000) | ((word >> 6) & 0x7c00) | ((word >> 3) & 0x3e0) | (word & 31);
}

/** Every byte of a log passes through this loop, so it takes two positions with each read. No secret is under five bytes. */
function nextOpening(isOpening: Uint8Array, bytes: DataView, from: number, to: number): number {
  for (let at = from; at + 5 <= to; at += 2) {
    const four = slotsOf(bytes.getInt32(at));
    if (isOpening[four >> 5] === 1) return at;
    if (isOpening[four & 0x7fff] === 1) return at + 1;
  }
  return -1;
}

/** One character may be three bytes, and one of those may be the byte that Latin-1 takes for a space. */
function forBytes({ source, ignoreCase }: RegExp): RegExp {
  const widened = source
    .replace(/(?<=\[\^)\\s/g, "\\t-\\r ")
    .replaceAll("\\S", "[^\\t-\\r ]")
    .replace(/(\[\^(?:\\.|[^\]\\])*\]\{\d+,)(\d+)/g, (_, start: string, most: string) => start + 3 * Number(most));
  return new RegExp(widened, ignoreCase ? "iy" : "y");
}

function literalBytes(value: string): RegExp {
  const bytes = [...new TextEncoder().encode(value).subarray(0, 64)];
  return new RegExp(bytes.map((byte) => `\\x${byte.toString(16).padStart(2, "0")}`).join(""), "y");
}

/** The slots that a match can begin with. A pattern whose start is not plain throws, so that none is ever missed. */
function openings(tokens: string[], wanted: number, slot: number): number[] {
  if (wanted === 0) return [slot];
  const [first = "", ...others] = tokens;
  const { choices, rest } =
    first === "(" || first === "(?:" ? splitGroup(others) : { choices: undefined, rest: others };
  if (
    /^[?*+{]$/.test(rest[0] ?? "") ||
    (!choices && /^(?:[(|^$]|\\[bB\d]|$)/.test(first)) ||
    splitGroup(tokens).choices.length > 1
  ) {
    throw new Error(`A secret's pattern must begin with three plain characters or classes: ${tokens.join("")}`);
  }
  if (choices) return choices.flatMap((choice) => openings([...choice, ...rest], wanted, slot));
  const atom = new RegExp(first);
  const codes = Array.from({ length: 256 }, (_, code) => code).filter((code) => atom.test(String.fromCharCode(code)));
  return codes.flatMap((code) => openings(rest, wanted - 1, (slot << 5) | (code & 31)));
}

/** The alternatives of a group that is already open, and what follows its end. */
function splitGroup(tokens: string[]): { choices: string[][]; rest: string[] } {
  const choices: string[][] = [[]];
  let depth = 0;
  for (const [index, token] of tokens.entries()) {
    if (token.startsWith("(")) depth += 1;
    if (token === ")" && depth-- === 0) return { choices, rest: tokens.slice(index + 1) };
    if (token === "|" && depth === 0) choices.push([]);
    else choices.at(-1)?.push(token);
  }
  return { choices, rest: [] };
}
