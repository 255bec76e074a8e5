import { isPlaceholder, type Span } from "./secret-shapes.ts";

/** The end of a secret's name, its closing quote if it has one, and the sign that gives it a value. */
const ASSIGNMENT =
  /(pass(?:word|wd|phrase)?|pwd|secret|token|key(?:_base)?|credentials?|auth)(\\{0,7}["'])?\]?([ \t]{0,16}(?::=|=>|=(?![=~])|:(?!:))[ \t]{0,16})/gi;
const SECRET_NAME =
  /(?:pass(?:word|wd|phrase)|[_.-]pass|\w_pwd|secret|token|credentials?|(?<![a-z])auth|(?:api|access|account|private|secret|signing|encryption|master|license|auth|app|client)[_.-]?key(?:_base)?)$/i;
/** Whatever these hold is a secret. A token or a key may also be a parser's or a table's, so its value must look the part. */
const PASSWORD_NAME = /(?:pass\w*|pwd|secret|api[_.-]?key)$/i;

// A double quote before , : } ] or the end of a line may close a JSON string, so no value starts with one or runs over one.
const DOUBLE_QUOTED = /"(?!\s*(?:[,:}\]]|$))((?:[^"\\\r\n]|\\.){1,4096})/y;
const ESCAPED_QUOTED = /\\"((?:[^"\\\r\n]|\\\\(?:\\.|[^"\\\r\n])|\\[^"\\nr\r\n]){1,4096})/y;
const DEEPLY_QUOTED = /\\{3,7}"([^"\\\r\n]{1,4096})/y;
const SINGLE_QUOTED = /'((?:[^'"\\\r\n]|\\[^nr\r\n]|"(?!\s*(?:[,:}\]]|$))){1,4096})/y;
const BARE = /[^\s"'`\\,;(){}[\]<>&]+(?:&(?![\w.-]{1,64}=|&)[^\s"'`\\,;(){}[\]<>&]+){0,8}/y;

const LANGUAGE_WORD =
  /^(?:true|false|null|nil|none|undefined|string|number|boolean|unknown|object|bytes|await|yield|async|function|lambda|typeof|required|optional|missing|invalid|expired|hidden|inherit|\w*(?:int|float)\d+\w*)$/i;
const MEMBER_PATH = /^[@$]?[A-Za-z_][\w$]{0,39}(?:(?:[?!]?\.|::|->)[A-Za-z_#$][\w$]{0,39})+[!?]?$/;
const IDENTIFIER = /^[@*:!]?[A-Za-z_$][\w$]*[!?.:]?$/;

/** Values given to a secret's name in a shell line, a config file, JSON or code. */
export function findAssignedSecrets(text: string): Span[] {
  const spans: Span[] = [];
  let judgedUpTo = 0;
  for (const match of text.matchAll(ASSIGNMENT)) {
    if (match.index < judgedUpTo) continue;
    const [whole, word = "", nameQuote = "", sign = ""] = match;
    const name = nameEndingAt(text, match.index + word.length);
    if (!SECRET_NAME.test(name) && !/^[A-Z\d_]+_KEY$|^Pwd$/.test(name)) continue;
    const start = match.index + whole.length;
    const quoted = quotedValueAt(text, start);
    if (quoted) {
      if (!isSecretLiteral(name, text.slice(quoted.start, quoted.end))) continue;
      spans.push(quoted);
      judgedUpTo = quoted.end;
      continue;
    }
    BARE.lastIndex = start;
    const value = BARE.exec(text)?.[0];
    if (!value) continue;
    const end = start + value.length;
    judgedUpTo = end;
    if (!isSecretWord(name, sign, value, text.slice(end, end + 2))) continue;
    spans.push({ start, end, quote: nameQuote.endsWith('"') && sign.includes(":") ? nameQuote : "" });
  }
  return spans;
}

function nameEndingAt(text: string, end: number): string {
  let start = end;
  while (start > 0 && end - start < 64 && /[\w.-]/.test(text.charAt(start - 1))) start -= 1;
  return text.slice(text[start - 1] === "\\" && /[nrt]/.test(text.charAt(start)) ? start + 1 : start, end);
}

function quotedValueAt(text: string, position: number): Span | undefined {
  for (const pattern of [DOUBLE_QUOTED, ESCAPED_QUOTED, DEEPLY_QUOTED, SINGLE_QUOTED]) {
    pattern.lastIndex = position;
    const value = pattern.exec(text)?.[1];
    if (value) return { start: pattern.lastIndex - value.length, end: pattern.lastIndex };
  }
  return undefined;
}

function isSecretLiteral(name: string, value: string): boolean {
  const isCodeBetweenStrings = /^[\s),;]|\$\{/.test(value);
  const isPathOrVariableName = /^(?:~|\.{0,2})\/[\w.-]+\/[\w./-]*$|^[A-Z]+(?:_[A-Z]+)+$/.test(value);
  if (value.length < 4 || isCodeBetweenStrings || isPathOrVariableName) return false;
  if (isPlaceholder(value) || LANGUAGE_WORD.test(value)) return false;
  if (PASSWORD_NAME.test(name)) return !/^\D*\b(?:password|secret|key)\b\D*$/i.test(value.slice(0, 200));
  return !value.includes(" ") && value.length >= (/\d/.test(value) ? 8 : 16);
}

/** Without quotes a value may be code, such as `password = input` or `token: string`. */
function isSecretWord(name: string, sign: string, value: string, after: string): boolean {
  if (!isSecretLiteral(name, value) || MEMBER_PATH.test(value) || /^\/[\^/]|=$(?<!\w{16}==?)/.test(value)) return false;
  const isShellStyle = sign === "=";
  if (isShellStyle && name === name.toUpperCase() && !/^[([]/.test(after)) return true;
  if (/^[([<]/.test(after)) return false;
  if (!IDENTIFIER.test(value)) return PASSWORD_NAME.test(name) || !/^[\d.]+$/.test(value);
  if (/\d\D+\d+\D+\d|\d{3}/.test(value.slice(0, 200))) return true;
  if (/^[,)]|^ ?\}/.test(after) || (!isShellStyle && after.startsWith(";"))) return false;
  if (isShellStyle) return !/^\D*(?:pass|token|secret|key)\D*$/i.test(value.slice(0, 200));
  if (/\d/.test(value)) return true;
  const endsLine = /^(?:$|[\r\n"]|\\[nr])/.test(after);
  return endsLine && sign.includes(":") && PASSWORD_NAME.test(name) && /^[a-z]{6,}$/.test(value);
}
