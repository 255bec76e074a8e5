import { endOf, MASK, type SecretRule, type SecretSpan } from "./rules.ts";

/** Room for a log prefix or an encrypted key's headers between two lines of a key. */
const WIDEST_GAP_IN_KEY = 200;
const LONGEST_LINE = 8192;
const ONLY_LINE_BREAK = /^(?:[\s"',+>#|-]|\\+[nr"]|%0[AD])*$/;
const FOOTER_AHEAD = /^(?:[\s"',+|-]|\\+[nr"]|%0[AD]){0,16}-----END/;
const WORDS =
  /-----(?:END|BEGIN)|\[REDACTED\]|((?:[A-Za-z0-9/]|\\+\/|%2[BF])(?:[A-Za-z0-9+/=]|\\+\/|%2[BF]|%3D){0,8192})|\\+(?:u\w{4}|.)|%0[AD]/g;

const afterHeader: SecretRule["read"] = (text, header, spans) =>
  addLines(spans, text, endOf(header), WIDEST_GAP_IN_KEY);
const aroundMark: SecretRule["read"] = (text, mark, spans) =>
  Math.max(endOf(mark), addLines(spans, text, startOfRun(text, mark.index), 0));

/** A key's base64 is masked line by line, so a key that was cut short is caught and code that names a header is not. */
export const PRIVATE_KEY_RULES: SecretRule[] = [
  {
    keywords: "BEGIN",
    rest: /(?<=-{5}BEGIN)(?:[A-Z0-9 +]|%20){1,32}PRIVATE(?:[ +]|%20)KEY(?: BLOCK)?-----/,
    read: afterHeader,
  },
  { keywords: "Private-Lines:", rest: / \d+/, read: afterHeader },
  // A header that is itself in base64, at each of the three places in a group of bytes
  { keywords: "UFJJVkFURSBLRVkt BSSVZBVEUgS0VZL QUklWQVRFIEtFWS", rest: /(?:)/, read: aroundMark },
  // A key without its header: PKCS #8 and PKCS #1 for RSA, two forms of P-256, Ed25519, OpenSSH
  {
    keywords: "IBADANBgkqhkiG9w0BAQEFAAS IBAAKCA MHcCAQEEI MIGHAgEAMBMG MC4CAQAwBQYDK2 b3BlbnNzaC1rZXktdjE",
    rest: /(?:)/,
    read: aroundMark,
  },
];

function startOfRun(text: string, index: number): number {
  let start = index;
  while (start > 0 && index - start < LONGEST_LINE && /[A-Za-z0-9+/]/.test(text.charAt(start - 1))) start -= 1;
  // The run may have taken in the end of an escape.
  const before = /\\*$/.exec(text.slice(Math.max(0, start - 16), start))?.[0] ?? "";
  return before === "" ? start : start + (/^u[\da-f]{4}/.test(text.slice(start, start + 5)) ? 5 : 1);
}

/** `gap` is how much other text may stand between two lines, besides the line break. Returns where the key ends. */
function addLines(spans: SecretSpan[], text: string, from: number, gap: number): number {
  let end = from;
  let afterFullLine = false;
  WORDS.lastIndex = from;
  for (let word = WORDS.exec(text); word && word.index - end <= WIDEST_GAP_IN_KEY; word = WORDS.exec(text)) {
    if (word[0].startsWith("-") || word[0] === MASK) break;
    if (!word[1]) continue;
    const isNextLine = ONLY_LINE_BREAK.test(text.slice(end, word.index));
    if (!isNextLine && word.index - end > gap) break;
    const isFullLine = looksLikeKeyMaterial(word[1]);
    const isBeforeFooter = FOOTER_AHEAD.test(text.slice(WORDS.lastIndex, WORDS.lastIndex + 48));
    const isLastLine = isNextLine && /[A-Z=]/.test(word[1]) && (afterFullLine || isBeforeFooter);
    if (!isFullLine && !isLastLine) continue;
    // With no footer to come, only a line of the usual width is followed by more.
    afterFullLine = isFullLine && (gap > 0 || word[1].length === 64 || word[1].length === 76);
    end = WORDS.lastIndex;
    spans.push({ start: word.index, end, isCertain: true });
  }
  return end;
}

function looksLikeKeyMaterial(word: string): boolean {
  return /[A-Z]/.test(word) && (word.length >= 40 || (word.length >= 16 && /\d|^MI/.test(word)));
}
