import { StringDecoder } from "node:string_decoder";
import { findSecrets, maskSpans, redactSecrets, redactRealSecrets } from "../secrets/secrets.ts";
import { secretsOfEnvironment } from "../secrets/variables.ts";

/** No secret, with the text that gives it away, is taken to be longer than this. */
const REACH = 16 * 1024;
/** How far a secret's name may stand before the line that holds its value. */
const NAME_REACH = 512;
const LOW_SURROGATE = /[\udc00-\udfff]/;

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

/** For a task, a plan or a probe, whose made-up and local passwords must survive if it is to be carried out or replayed. */
export function redactInstructions(text: string): string {
  return redactRealSecrets(text, processSecrets());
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

/** Redacts UTF-8 text that comes in pieces. Whole lines pass at once; an endless line passes in parts. */
export class Redactor {
  private readonly decoder = new StringDecoder("utf8");
  private text = "";
  /** How much of `text` is already sent, and is kept only to recognise what follows it. */
  private sent = 0;

  write(piece: Buffer): string {
    const added = this.decoder.write(piece);
    this.text += added;
    const { text } = this;
    if (text.length - this.sent > 8 * REACH && !added.endsWith("\n")) {
      const end = text.length - REACH;
      return this.sendUpTo(LOW_SURROGATE.test(text.charAt(end)) ? end - 1 : end);
    }
    return added.includes("\n") ? this.sendUpTo(text.lastIndexOf("\n") + 1) : "";
  }

  end(): string {
    this.text += this.decoder.end();
    return this.sendUpTo(this.text.length);
  }

  private sendUpTo(end: number): string {
    const { text, sent } = this;
    if (end <= sent) return "";
    const recent = text.slice(Math.max(0, end - REACH), end);
    const spans = findSecrets(text, processSecrets());
    // The next piece may continue a line, or the lines of a private key.
    const mayGoOn = !recent.endsWith("\n") || spans.some((span) => span.end > end - NAME_REACH);
    this.sent = mayGoOn ? recent.length : Math.min(recent.length, NAME_REACH);
    this.text = text.slice(end - this.sent);
    return maskSpans(text, spans, sent, end);
  }
}

function redactUnderKey(key: string, value: string): string {
  if (!/pass|pwd|secret|token|key|credential|auth|cookie/i.test(key)) return value;
  const [masked = value] = Object.values<string>(JSON.parse(redactSecrets(JSON.stringify({ [key]: value }))));
  return masked;
}

/** For another process, which finds those of its own environment by itself and must learn no others. */
export function registeredSecrets(): string[] {
  return [...registered];
}

/** Every value that this process knows to be a secret. */
function processSecrets(): string[] {
  fromEnvironment ??= secretsOfEnvironment(process.env);
  return [...fromEnvironment, ...registered];
}
