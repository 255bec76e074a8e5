import { stripVTControlCharacters } from "node:util";
import { redact } from "../../evidence/redaction.ts";
import type { Backend } from "./backend.ts";

export interface Failure {
  kind: "missing" | "auth" | "quota" | "timeout" | "oversized" | "error" | "malformed";
  /** Short and redacted; names the cause and the fix. */
  message: string;
  /** For `malformed`: what the agent did say, having exited cleanly. */
  text?: string;
}

const MAX_QUOTED = 400;
const QUOTA_FIX = "Wait for the limit to reset, raise it, or give the role to another agent.";
export const OVERSIZED_FIX = "Split the work into smaller changes, or give the role to another agent.";

// No program has error codes of its own for these, so its words are all there is.
const QUOTA =
  /(?<![\w:./-])4(?:29|02)\b|quota|(?:rate|usage|credit).?limit|resource.?exhausted|credit balance|(?:out of|insufficient) credits|spend(?:ing)? (?:cap|limit)|hit your .*limit/i;
const AUTH =
  /(?<![\w:./-])40[13]\b|unauthori[sz]ed|authenticat|auth method|api.?key|not (?:logged|signed) in|missing environment variable|token (?:could not be refreshed|(?:has )?expired|was revoked)|(?:sign|log) in again|failed to (?:sign|log).?in|invalid_grant|ineligibletier|code assist for individuals/i;
const OVERSIZED = /prompt is too long|input_too_large|context.(?:window|length)/i;

/** Sorts a program's own account of an error, and adds what the user can do about it. */
export function explainError(name: string, backend: Backend, error: string): Failure {
  const said = (cause: string, fix: string): string => `${name} ${cause}: ${quote(error)}. ${fix}`;
  if (QUOTA.test(error)) return { kind: "quota", message: said("is out of quota or rate-limited", QUOTA_FIX) };
  if (AUTH.test(error)) return { kind: "auth", message: said("could not sign in", backend.howToSignIn) };
  if (OVERSIZED.test(error)) return { kind: "oversized", message: said("found the brief too large", OVERSIZED_FIX) };
  return { kind: "error", message: said("failed", "Check that it works on its own, then try again.") };
}

/** Outside text as part of a one-line message. Redaction comes first: a cut could split a secret. */
export function quote(text: string): string {
  const line = redact(stripVTControlCharacters(text))
    .replace(/[\s\p{Cc}]+/gu, " ")
    .trim()
    .replace(/\.$/, "");
  return line.length > MAX_QUOTED ? `${line.slice(0, MAX_QUOTED)}…` : line;
}
