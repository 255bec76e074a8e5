import { Transform } from "node:stream";
import { StringDecoder } from "node:string_decoder";
import { PRIVATE_KEY_HEADER } from "../guard/private-keys.ts";
import { findSecrets, maskSpans, redactSecrets, redactSureSecrets } from "../guard/secrets.ts";

const SECRET_VARIABLE = /(?:^|_)(?:KEY|APIKEY|TOKEN|SECRET|PASS|CREDENTIALS?|AUTH|PAT)(?:_|$)|PASS(?:WORD|WD|PHRASE)/i;
const SETTING_ABOUT_A_SECRET =
  /_(?:FILE|PATH|DIR|SOCK|URL|URI|HOST|NAME|USER|ID|TYPE|MODE|HELPER|TTL|MS)$|^GIT_CONFIG_KEY/i;
const PATH_NUMBER_OR_WORDS =
  /^(?:[~.]{0,2}(?:\/[\w. @-]+)+\/?|[A-Z]:\\.*|[\d.]+|[A-Za-z][a-z]{0,15}(?:[ ._-][a-z]{1,15})*)$/;
/** No secret, with the text that gives it away, is taken to be longer than this. */
const REACH = 16 * 1024;

const registered = new Set<string>();
let fromEnvironment: string[] | undefined;

/** From now on this process masks these values in all that it redacts. */
export function registerSecrets(values: string[]): void {
  for (const value of values) registered.add(value);
}

/** Masks secrets known by their shape, by this process's environment, or by `registerSecrets`. */
export function redact(text: string, knownValues: readonly string[] = []): string {
  return redactSecrets(text, [...processSecrets(), ...knownValues]);
}

/** For a task, a plan or a probe, whose made-up passwords must survive if it is to be carried out or replayed. */
export function redactInstructions(text: string): string {
  return redactSureSecrets(text, processSecrets());
}

/** A copy of JSON data with its strings redacted. A string's key counts: `{ password: "..." }` is masked. */
export function redactDeep<T>(value: T, knownValues: readonly string[] = []): T {
  const known = [...processSecrets(), ...knownValues];
  const visit = (item: unknown, key: string): unknown => {
    if (typeof item === "string") return redactSecrets(redactUnderKey(key, item), known);
    if (Array.isArray(item)) return item.map((element) => visit(element, key));
    if (typeof item !== "object" || item === null) return item;
    return Object.fromEntries(
      Object.entries(item).map(([name, element]) => [redactSecrets(name, known), visit(element, name)]),
    );
  };
  return visit(value, "") as T;
}

/** Redacts UTF-8 text as it flows. Whole lines pass at once; an endless line passes in pieces. */
export function redactingStream(): Transform {
  const decoder = new StringDecoder("utf8");
  let text = "";
  /** How much of `text` is already sent, and is kept only to recognise what follows it. */
  let sent = 0;
  const sendUpTo = (end: number): string | undefined => {
    if (end <= sent) return undefined;
    const masked = maskSpans(text, findSecrets(text, processSecrets()), sent, end);
    const recent = text.slice(Math.max(0, end - REACH), end);
    const needsContext = !recent.endsWith("\n") || recent.search(PRIVATE_KEY_HEADER) >= 0;
    sent = needsContext ? recent.length : 0;
    text = text.slice(end - sent);
    return masked;
  };
  return new Transform({
    transform(chunk: Buffer, _encoding, done): void {
      const added = decoder.write(chunk);
      text += added;
      if (text.length - sent > 8 * REACH) done(null, sendUpTo(startOfCharacter(text, text.length - REACH)));
      else done(null, added.includes("\n") ? sendUpTo(text.lastIndexOf("\n") + 1) : undefined);
    },
    flush(done): void {
      text += decoder.end();
      done(null, sendUpTo(text.length));
    },
  });
}

function startOfCharacter(text: string, index: number): number {
  return /[\udc00-\udfff]/.test(text.charAt(index)) ? index - 1 : index;
}

function redactUnderKey(key: string, value: string): string {
  if (!/pass|pwd|secret|token|key|credential|auth|cookie/i.test(key)) return value;
  const [masked = value] = Object.values<string>(JSON.parse(redactSecrets(JSON.stringify({ [key]: value }))));
  return masked;
}

function processSecrets(): string[] {
  fromEnvironment ??= Object.entries(process.env).flatMap(([name, value = ""]) => {
    const isSecret = SECRET_VARIABLE.test(name) && !SETTING_ABOUT_A_SECRET.test(name);
    return isSecret && value.length >= 8 && !PATH_NUMBER_OR_WORDS.test(value) ? [value] : [];
  });
  return [...fromEnvironment, ...registered];
}
