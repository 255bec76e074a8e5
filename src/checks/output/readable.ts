import { stripVTControlCharacters } from "node:util";
import { redact, redactDeep } from "../../evidence/redaction.ts";

/** Bytes that were no text, and characters that move the cursor, break a line or reorder one. */
const UNREADABLE = /[\0-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ufffd]/g;
const PIECE_LENGTH = 32_768;
const EXCERPT_LENGTH = 120;
/** Enough to recognise a secret that starts within an excerpt. */
const EXCERPT_REACH = 16_384;

/** A replacement holds several times its text while it works, so a long text is changed some lines at a time. */
function inPieces(text: string, change: (lines: string) => string): string {
  const pieces: string[] = [];
  for (let start = 0; start < text.length; ) {
    const end = text.indexOf("\n", start + PIECE_LENGTH) + 1 || text.length;
    pieces.push(change(text.slice(start, end)));
    start = end;
  }
  return pieces.join("");
}

export function withoutColour(text: string): string {
  return text.includes("\x1b") ? inPieces(text, stripVTControlCharacters) : text;
}

export function withPlainLineEnds(text: string): string {
  return text.includes("\r\n") ? inPieces(text, (lines) => lines.replaceAll("\r\n", "\n")) : text;
}

/** Colour codes go first, since one may sit in the middle of a secret. */
export function cleanText(text: string, secrets?: string[]): string {
  return withPlainLineEnds(redact(withoutColour(text), secrets));
}

export function escapeUnreadable(text: string): string {
  return text.replace(UNREADABLE, (character) => {
    const code = character.charCodeAt(0).toString(16);
    return code.length <= 2 ? `\\x${code.padStart(2, "0")}` : `\\u${code}`;
  });
}

export function oneLine(text: string): string {
  return escapeUnreadable(cleanText(text).trim().replaceAll("\n", " "));
}

export function shorten(text: string): string {
  return text.length > EXCERPT_LENGTH ? `${text.slice(0, EXCERPT_LENGTH)}...` : text;
}

/** The start of `text` in quotes. It is redacted before it is cut or escaped, which would disguise a secret. */
export function excerpt(text: string, secrets?: string[]): string {
  return text === "" ? "nothing" : JSON.stringify(shorten(cleanText(text.slice(0, EXCERPT_REACH), secrets)));
}

/** A value from a plan, as an error shows it. */
export function quote(value: unknown): string {
  return value === undefined || value === null ? "nothing" : shorten(JSON.stringify(redactDeep(value)));
}
