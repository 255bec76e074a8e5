// What Codex's hooks leave out, and its record of the session holds.
import { closeSync, existsSync, openSync, readFileSync, readSync } from "node:fs";

const OPENING_BYTES = 4096;

/** The record's first line says what started the session. `codex exec --ephemeral` keeps none. */
export function isAttended(path: string): boolean {
  if (!existsSync(path)) return false;
  const opening = Buffer.alloc(OPENING_BYTES);
  const file = openSync(path, "r");
  readSync(file, opening);
  closeSync(file);
  return !opening.includes('"source":"exec"');
}

/** The plan that the agent last proposed in plan mode. */
export function proposedPlan(path: string): string | undefined {
  if (!existsSync(path)) return undefined;
  const line = readFileSync(path, "utf8")
    .split("\n")
    .findLast((text) => text.includes('"role":"assistant"') && text.includes("</proposed_plan>"));
  const escaped = line && /<proposed_plan>((?:[^"\\]|\\.)*?)<\/proposed_plan>/.exec(line)?.[1];
  return escaped ? String(JSON.parse(`"${escaped}"`)).trim() : undefined;
}
