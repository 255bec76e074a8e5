import { isOrdinaryText } from "./ordinary-text.ts";
import { endOf, MASK, type SecretRule, type SecretSpan } from "./rules.ts";
import { isPlaceholder } from "./secret-shapes.ts";
import { SEPARATORS, SIGN } from "./separators.ts";

const SECRET_NAME =
  /(?:pass(?:word|wd|phrase)|[_.-]pass|requirepass|masterauth|\w_pwd|secret|token|credentials?|(?<![a-z])auth|(?:api|access|account|private|secret|signing|encryption|master|license|auth|app|client)[_.-]?key(?:_base)?)$/i;
/** STRIPE_KEY is a secret and STORAGE_KEY is not; only the value tells them apart. */
const OTHER_KEY = /^[A-Z\d_]+_KEY$/;
/** Whatever these hold is a secret. A token or a key may also be a parser's or a table's, so its value must look the part. */
const PASSWORD_NAME = /(?:pass\w*|pwd|secret|api[_.-]?key)$/i;

// A double quote before , : } ] or the end of a line may close a JSON string, so no value starts with one or runs over one.
const DOUBLE_QUOTED = /"(?!\s*(?:[,:}\]]|$))((?:[^"\\\r\n]|\\.){1,4096})/y;
const ESCAPED_QUOTED = /\\"((?:[^"\\\r\n]|\\\\(?:\\.|[^"\\\r\n])|\\[^"\\nr\r\n]){1,4096})/y;
const DEEPLY_QUOTED = /(?:\\{3}|\\{7})"([^"\\\r\n]{1,4096})/y;
const SINGLE_QUOTED = /'((?:[^'"\\\r\n]|\\[^nr\r\n]|"(?!\s*(?:[,:}\]]|$))){1,4096})/y;
const BARE = /[^\s"'`\\,;(){}[\]<>&]+(?:&(?![\w.-]{1,64}=|&)[^\s"'`\\,;(){}[\]<>&]+){0,8}/y;

/** In `NAME=value` a password may hold any punctuation. A word that ends as a call or an argument does is code. */
const SHELL_WORD = /[^\s"'`\\(<[{][^\s"'`\\]{0,256}(?<![,;()[\]{}])(?![^\s"\\])/y;

const LANGUAGE_WORD =
  /^(?:true|false|null|nil|none|undefined|string|number|boolean|unknown|object|bytes|await|yield|async|function|lambda|typeof|required|optional|missing|invalid|expired|hidden|inherit|\w*(?:int|float)\d+\w*)(?:\|\w+)*$/i;
const MEMBER_PATH = /^[@$]?[A-Za-z_][\w$]{0,63}(?:(?:[?!]?\.|::|->)[A-Za-z_#$][\w$]{0,63}){1,16}[!?]?$/;
const IDENTIFIER = /^[@*:!]?[A-Za-z_$][\w$]*[!?.:]?$/;

/** Values given to a secret's name in a shell line, a config file, JSON, XML or code. */
export const ASSIGNMENT_RULE: SecretRule = {
  keywords: "password passwd passphrase pass pwd secret token key_base key credentials credential auth",
  rest: /(?![\w(,;.-])/i,
  read(text, match, spans) {
    const nameEnd = endOf(match);
    const name = nameEndingAt(text, nameEnd);
    if (!SECRET_NAME.test(name) && !OTHER_KEY.test(name) && name !== "Pwd") return nameEnd;
    const value = valueApart(text, name, nameEnd) ?? assignedValue(text, name, nameEnd);
    if (value?.isSecret) spans.push(value.span);
    // A harmless word may hold another assignment, but reading a long one again and again would take quadratic time.
    return value && (value.isSecret || value.span.end - value.span.start > 256) ? value.span.end : nameEnd;
  },
};

type Value = { span: SecretSpan; isSecret: boolean };

function assignedValue(text: string, name: string, nameEnd: number): Value | undefined {
  const [whole, nameQuote = "", sign = ""] = matchAt(SIGN, text, nameEnd) ?? [];
  if (whole === undefined) return undefined;
  const start = nameEnd + whole.length;
  const quoted = quotedValueAt(text, start);
  if (quoted) return { span: quoted, isSecret: isSecretLiteral(name, text.slice(quoted.start, quoted.end)) };
  const isVariable = sign === "=" && name === name.toUpperCase();
  const value = (isVariable && matchAt(SHELL_WORD, text, start)?.[0]) || matchAt(BARE, text, start)?.[0];
  if (!value) return undefined;
  const end = start + value.length;
  const quote = nameQuote.endsWith('"') && sign.includes(":") ? nameQuote : "";
  return { span: { start, end, quote }, isSecret: isSecretWord(name, sign, value, text.slice(end, end + 2)) };
}

function valueApart(text: string, name: string, nameEnd: number): Value | undefined {
  const nameStart = nameEnd - name.replace(/^--/, "").length;
  for (const { before, between, isWeak } of SEPARATORS) {
    const separator = matchAt(between, text, nameEnd)?.[0];
    if (separator === undefined) continue;
    if (before && !before.test(text.slice(Math.max(0, nameStart - 80), nameStart).replace(/\\[nrt]/g, " "))) continue;
    const start = nameEnd + separator.length;
    const quoted = quotedValueAt(text, start);
    const span = quoted ?? { start, end: start + (matchAt(BARE, text, start)?.[0].length ?? 0) };
    if (!quoted && /": *$/.test(separator)) span.quote = /\\*"(?=: *$)/.exec(separator)?.[0];
    const value = text.slice(span.start, span.end);
    if (isWeak && !looksLikePassword(value, text.charAt(span.end))) continue;
    const isCode =
      !quoted &&
      ((MEMBER_PATH.test(value) && !looksRandom(value)) ||
        (/^[,([]/.test(text.charAt(span.end)) && IDENTIFIER.test(value)));
    return { span, isSecret: !isCode && isSecretLiteral(name, value) };
  }
  return undefined;
}

/** Such as `Summer2024!` or `Tr0ub4dor3`, but not `sha256`, code, a path or a date. */
function looksLikePassword(value: string, next: string): boolean {
  if (/^[A-Z][a-z]{3,}\d{3,}[!@#$%*]?\.?$/.test(value)) return true;
  const isMixed =
    /^\w[\w!@#$%^*+=-]{7,}\.?$/.test(value) && /\d[^\d]*[A-Za-z]/.test(value) && /^[^-]*[A-Za-z]/.test(value);
  return isMixed && !/[([]/.test(next) && (looksRandom(value) || /[a-z]\d+[a-z].*[\d!@#$%]|[!@#$%]/i.test(value));
}

function matchAt(pattern: RegExp, text: string, position: number): RegExpExecArray | null {
  pattern.lastIndex = position;
  return pattern.exec(text);
}

function nameEndingAt(text: string, end: number): string {
  let start = end;
  while (start > 0 && end - start < 64 && /[\w.-]/.test(text.charAt(start - 1))) start -= 1;
  return text.slice(text[start - 1] === "\\" && /[nrt]/.test(text.charAt(start)) ? start + 1 : start, end);
}

function quotedValueAt(text: string, position: number): SecretSpan | undefined {
  for (const pattern of [DOUBLE_QUOTED, ESCAPED_QUOTED, DEEPLY_QUOTED, SINGLE_QUOTED]) {
    const value = matchAt(pattern, text, position)?.[1];
    if (value) return { start: pattern.lastIndex - value.length, end: pattern.lastIndex };
  }
  return undefined;
}

function isSecretLiteral(name: string, value: string): boolean {
  const isCodeBetweenStrings = /^[\s),;]|\$\{|\$\([a-z]+[ )]/.test(value);
  const isPath = /^(?:~|\.{0,2})\/[\w.-]+\/[\w./-]*$/.test(value) && !looksRandom(value);
  const isVersionOrVariableName = /^[\^~>=v]{0,2}\d+\.\d+\.\d+|^[A-Z]+(?:_[A-Z]+)+$/.test(value);
  if (value.length < 4 || isCodeBetweenStrings || isPath || isVersionOrVariableName) return false;
  if (isPlaceholder(value) || value.includes(MASK) || LANGUAGE_WORD.test(value)) return false;
  if (isOrdinaryText(name, value)) return false;
  if (PASSWORD_NAME.test(name)) return true;
  if (!SECRET_NAME.test(name) && name !== "Pwd") return value.length >= 16 && looksRandom(value);
  return !value.includes(" ") && value.length >= (/\d/.test(value) ? 8 : 16);
}

/** Without quotes a value may be code, such as `password = input` or `token: string`. */
function isSecretWord(name: string, sign: string, value: string, after: string): boolean {
  if (!isSecretLiteral(name, value) || /^[([<]/.test(after) || /^\/[\^/]/.test(value)) return false;
  if (/^[\d.]+$/.test(value)) return PASSWORD_NAME.test(name);
  if (looksRandom(value)) return true;
  const isShellStyle = sign === "=";
  const isVariable = isShellStyle && name === name.toUpperCase();
  if (MEMBER_PATH.test(value)) return isVariable && /^[A-Z].*\d/.test(value);
  if (isVariable) return true;
  if (!IDENTIFIER.test(value)) return !/^[!-]*[\w$]+[?!]?\.[A-Za-z_]+[-+*/|?:=.]|^[!+-]+[A-Za-z_][\w.]*$/.test(value);
  if (/^[,)]|^ ?\}/.test(after) || (!isShellStyle && after.startsWith(";"))) return false;
  if (/(?:pass(?:word|wd)?|pwd|token|secret|key)(?:\$\d+)?$/i.test(value)) return false;
  if (isShellStyle || /\d/.test(value)) return true;
  const endsLine = /^(?:$|[\r\n"]|\\[nr\\])/.test(after);
  return endsLine && sign.trim() === ":" && PASSWORD_NAME.test(name) && /^[a-z]{6,}$/.test(value);
}

/** Names have a number or two in them; generated text has digits all through. */
function looksRandom(value: string): boolean {
  return (value.match(/\d+/g)?.length ?? 0) >= 3;
}
