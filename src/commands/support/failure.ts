import { printable } from "../../views/terminal.ts";
import { hasCode, messageOf } from "../../errors.ts";

const ADVICE: [codes: string[], advice: string][] = [
  [
    ["ENOSPC", "EDQUOT"],
    "The disk is full. Earlier evidence is whole. Free some space, then run the command again or `crucible resume`.",
  ],
  [
    ["EACCES", "EPERM", "EROFS"],
    "That path is read-only or not yours. Make it writable, then run the command again or `crucible resume`.",
  ],
];

/** Says on stderr what went wrong, and returns the message. oclif would exit 2, which Crucible keeps for refusals. */
export function reportFailure(error: unknown): string {
  const advice = ADVICE.find(([codes]) => hasCode(error, ...codes))?.[1];
  const message = [messageOf(error), advice].filter(Boolean).join("\n");
  const isOurBug = error instanceof TypeError || error instanceof RangeError || error instanceof ReferenceError;
  process.stderr.write(`crucible: ${printable(isOurBug ? String(error.stack) : message)}\n`);
  process.exitCode = 1;
  return message;
}
