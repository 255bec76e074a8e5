import { closeSync, fdatasyncSync, ftruncateSync, openSync, writeFileSync } from "node:fs";
import * as z from "zod";
import { callSchema } from "../../machines/schemas/results.ts";
import { sha256 } from "../hash.ts";

export const FORMAT_VERSION = 1;

const entrySchema = z.object({
  /** The work order that this line answers, its phase, and how long it took. */
  order: z.string().optional(),
  phase: z.string().optional(),
  ms: z.number().optional(),
  call: callSchema.optional(),
  event: z.looseObject({ type: z.string() }),
  /** SHA-256 by project-relative path. `null` releases a file that an earlier line recorded and this one moved. */
  artifacts: z.record(z.string(), z.string().nullable()).optional(),
});

const lineSchema = z.object({
  v: z.int(),
  seq: z.int(),
  at: z.string(),
  prev: z.string(),
  ...entrySchema.shape,
  hash: z.string(),
});

export type Entry<Event = { type: string }> = Omit<z.infer<typeof entrySchema>, "event"> & { event: Event };
export type Line<Event = { type: string }> = Omit<z.infer<typeof lineSchema>, "event"> & { event: Event };

/** Evidence that no crash of ours can explain. */
export class DamagedEvidenceError extends Error {}

export interface Journal {
  lines: Line[];
  /** How many bytes those lines take, less the last newline. Anything further was torn by a crash. */
  wholeBytes: number;
}

/** The chain starts from the run's id, so a journal copied under another name does not verify. */
function chainEnd(runId: string, lines: readonly Line[]): string {
  return lines.at(-1)?.hash ?? sha256(runId);
}

/** A line's hash covers its own text up to the `hash` key, which comes last. */
export function nextLine(runId: string, lines: readonly Line[], entry: Entry, at: string): string {
  const hashed = JSON.stringify({
    v: FORMAT_VERSION,
    seq: lines.length,
    at,
    prev: chainEnd(runId, lines),
    ...entry,
  }).slice(0, -1);
  return `${hashed},"hash":"${sha256(hashed)}"}`;
}

export function parseJournal(runId: string, text: string): Journal {
  const rows = text.split("\n");
  const unterminated = rows.pop() ?? "";
  // A crash can cut a line short, but cannot put another character in place of its newline.
  if (hashHolds(unterminated) || hashHolds(unterminated.slice(0, -1))) rows.push(unterminated);
  const lines: Line[] = [];
  for (const row of rows) lines.push(parseLine(runId, lines, row));
  return { lines, wholeBytes: Buffer.byteLength(rows.join("\n")) };
}

export function parseLine(runId: string, earlier: readonly Line[], row: string): Line {
  const damaged = (problem: string): Error =>
    new DamagedEvidenceError(`Line ${earlier.length + 1} of the journal of run ${runId} ${problem}.`);
  if (!hashHolds(row)) throw damaged("does not match its hash");
  const { data: line } = lineSchema.safeParse(jsonOrNothing(row));
  if (!line) throw damaged("is not a journal line");
  if (line.v !== FORMAT_VERSION) throw damaged(`has format version ${line.v}, which needs a newer Crucible`);
  if (line.seq !== earlier.length || line.prev !== chainEnd(runId, earlier)) {
    throw damaged("does not follow from what comes before it");
  }
  return line;
}

/** Writes `row` after the whole lines, in place of anything torn, and waits for the disk. Returns the new `wholeBytes`. */
export function appendLine(path: string, wholeBytes: number, row: string): number {
  const addition = wholeBytes === 0 ? row : `\n${row}`;
  const file = openSync(path, "a");
  try {
    ftruncateSync(file, wholeBytes);
    writeFileSync(file, `${addition}\n`);
    fdatasyncSync(file);
  } finally {
    closeSync(file);
  }
  return wholeBytes + Buffer.byteLength(addition);
}

function hashHolds(row: string): boolean {
  const hashed = row.slice(0, -',"hash":""}'.length - 64);
  return row === `${hashed},"hash":"${sha256(hashed)}"}`;
}

function jsonOrNothing(row: string): unknown {
  try {
    return JSON.parse(row);
  } catch {
    return undefined;
  }
}
