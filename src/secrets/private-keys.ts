import { MASK, type Span } from "./secret-shapes.ts";

export const PRIVATE_KEY_HEADER = /-----BEGIN [A-Z0-9 ]{0,24}PRIVATE KEY(?: BLOCK)?-----/g;
/** Room for a log prefix or an encrypted key's headers between two lines of a key. */
const WIDEST_GAP_IN_KEY = 200;
const ONLY_LINE_BREAK = /^(?:[\s"',+>#-]|\\+[nr"])*$/;
const FOOTER_AHEAD = /^(?:[\s"',+-]|\\+[nr"]){0,16}-----END/;

/** Masks the base64 after a header, line by line, so a key that was cut short is caught and code that names a header is not. */
export function findPrivateKeys(text: string): Span[] {
  const spans: Span[] = [];
  const words =
    /-----(?:END|BEGIN)|\[REDACTED\]|((?:[A-Za-z0-9/]|\\+\/)(?:[A-Za-z0-9+/=]|\\+\/){0,8192})|\\+(?:u\w{4}|.)/g;
  for (const header of text.matchAll(PRIVATE_KEY_HEADER)) {
    let end = header.index + header[0].length;
    let afterFullLine = false;
    words.lastIndex = end;
    for (let word = words.exec(text); word && word.index - end <= WIDEST_GAP_IN_KEY; word = words.exec(text)) {
      if (word[0].startsWith("-") || word[0] === MASK) break;
      if (!word[1]) continue;
      const isShortLine = /[A-Z=]/.test(word[1]) && ONLY_LINE_BREAK.test(text.slice(end, word.index));
      const isFullLine = looksLikeKeyMaterial(word[1]);
      const isBeforeFooter = FOOTER_AHEAD.test(text.slice(words.lastIndex, words.lastIndex + 48));
      if (!isFullLine && !(isShortLine && (afterFullLine || isBeforeFooter))) continue;
      afterFullLine = isFullLine;
      end = words.lastIndex;
      spans.push({ start: word.index, end });
    }
  }
  return spans;
}

function looksLikeKeyMaterial(word: string): boolean {
  return /[A-Z]/.test(word) && (word.length >= 40 || (word.length >= 16 && /\d|^MI/.test(word)));
}
