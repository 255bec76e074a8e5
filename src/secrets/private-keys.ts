import { MASK, type Span } from "./secret-shapes.ts";

const HEADER = /-----BEGIN(?:[A-Z0-9 +]|%20){1,32}PRIVATE(?:[ +]|%20)KEY(?: BLOCK)?-----|Private-Lines: \d+/g;
/** What shows that a run of base64 is a private key. */
const ENCODED = new RegExp(
  [
    // A header inside it, at each of the three places in a group of bytes.
    "UFJJVkFURSBLRVkt|BSSVZBVEUgS0VZL|QUklWQVRFIEtFWS",
    // A key without its header: PKCS #8 and PKCS #1 for RSA, two forms of P-256, Ed25519, OpenSSH.
    "IBADANBgkqhkiG9w0BAQEFAAS|IBAAKCA[QYg]EA|MHcCAQEEI|MIGHAgEAMBMG|MC4CAQAwBQYDK2|b3BlbnNzaC1rZXktdjE",
  ].join("|"),
  "g",
);
/** Room for a log prefix or an encrypted key's headers between two lines of a key. */
const WIDEST_GAP_IN_KEY = 200;
const LONGEST_LINE = 8192;
const ONLY_LINE_BREAK = /^(?:[\s"',+>#|-]|\\+[nr"]|%0[AD])*$/;
const FOOTER_AHEAD = /^(?:[\s"',+|-]|\\+[nr"]|%0[AD]){0,16}-----END/;
const WORDS =
  /-----(?:END|BEGIN)|\[REDACTED\]|((?:[A-Za-z0-9/]|\\+\/|%2[BF])(?:[A-Za-z0-9+/=]|\\+\/|%2[BF]|%3D){0,8192})|\\+(?:u\w{4}|.)|%0[AD]/g;

/** Whether the lines that follow this text may be the rest of a key. */
export function startsPrivateKey(text: string): boolean {
  return text.search(HEADER) >= 0 || text.search(ENCODED) >= 0;
}

/** Masks a key's base64 line by line, so a key that was cut short is caught and code that names a header is not. */
export function findPrivateKeys(text: string): Span[] {
  const spans: Span[] = [];
  const isCovered = (index: number): boolean => index < (spans.at(-1)?.end ?? 0);
  for (const header of text.matchAll(HEADER)) addLines(spans, text, header.index + header[0].length, WIDEST_GAP_IN_KEY);
  const withHeaders = spans.splice(0);
  for (const { index } of text.matchAll(ENCODED)) {
    if (!isCovered(index)) addLines(spans, text, startOfRun(text, index), 0);
  }
  return [...withHeaders, ...spans];
}

function startOfRun(text: string, index: number): number {
  let start = index;
  while (start > 0 && index - start < LONGEST_LINE && /[A-Za-z0-9+/]/.test(text.charAt(start - 1))) start -= 1;
  // The run may have taken in the end of an escape.
  const before = /\\*$/.exec(text.slice(Math.max(0, start - 16), start))?.[0] ?? "";
  return before === "" ? start : start + (/^u[\da-f]{4}/.test(text.slice(start, start + 5)) ? 5 : 1);
}

/** `gap` is how much other text may stand between two lines, besides the line break. */
function addLines(spans: Span[], text: string, from: number, gap: number): void {
  let end = from;
  let afterFullLine = false;
  WORDS.lastIndex = from;
  for (let word = WORDS.exec(text); word && word.index - end <= WIDEST_GAP_IN_KEY; word = WORDS.exec(text)) {
    if (word[0].startsWith("-") || word[0] === MASK) return;
    if (!word[1]) continue;
    const isNextLine = ONLY_LINE_BREAK.test(text.slice(end, word.index));
    if (!isNextLine && word.index - end > gap) return;
    const isFullLine = looksLikeKeyMaterial(word[1]);
    const isBeforeFooter = FOOTER_AHEAD.test(text.slice(WORDS.lastIndex, WORDS.lastIndex + 48));
    const isLastLine = isNextLine && /[A-Z=]/.test(word[1]) && (afterFullLine || isBeforeFooter);
    if (!isFullLine && !isLastLine) continue;
    // With no footer to come, only a line of the usual width is followed by more.
    afterFullLine = isFullLine && (gap > 0 || word[1].length === 64 || word[1].length === 76);
    end = WORDS.lastIndex;
    spans.push({ start: word.index, end });
  }
}

function looksLikeKeyMaterial(word: string): boolean {
  return /[A-Z]/.test(word) && (word.length >= 40 || (word.length >= 16 && /\d|^MI/.test(word)));
}
