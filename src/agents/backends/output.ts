import type * as z from "zod";
import { existsSync, readFileSync } from "node:fs";
import type { ProgramOutput } from "./backend.ts";
import { unlessThrows } from "../../errors.ts";

/** The JSON in `text` if it fits `schema`. Programs print notices and new kinds of event among what we look for. */
export function readJson<Value>(text: string, schema: z.ZodType<Value>): Value | undefined {
  return unlessThrows(() => schema.parse(JSON.parse(text)));
}

/** The last line of `text` that is JSON and fits `schema`. */
export function lastJsonLine<Value>(text: string, schema: z.ZodType<Value>): Value | undefined {
  const last = text.split("\n").findLast((line) => line.startsWith("{") && readJson(line, schema));
  return readJson(last ?? "", schema);
}

/** The account of a program that ended without a report of its own. */
export function describeExit({ exitCode, stdout, stderr }: ProgramOutput): string {
  const ending = exitCode === undefined ? "ended by a signal" : `exit status ${exitCode}`;
  const said = (stderr.trim() || stdout.trim()).split("\n").slice(-5).join("\n");
  return said ? `${said} (${ending})` : `no output (${ending})`;
}

/** The text of an agent program's own settings file, less any BOM. A missing file is empty. */
export function readSettingsText(path: string): string {
  return existsSync(path) ? new TextDecoder().decode(readFileSync(path)) : "";
}
