import { closeSync, fdatasyncSync, ftruncateSync, openSync, writeFileSync } from "node:fs";
import * as z from "zod";
import { callSchema } from "../../machines/schemas/results.ts";
import { unlessThrows, UserError } from "../errors.ts";
import { sha256 } from "../hash.ts";

export const FORMAT_VERSION = 3;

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

export function impossibleEvent(runId: string, seq: number): Error {
  return new DamagedEvidenceError(
    `Line ${seq + 1} of the journal of run ${runId} holds an event that cannot happen there.`,
  );
}

export function unlessDamaged<T>(read: () => T): T | DamagedEvidenceError {
  try {
    return read();
  } catch (error) {
    if (error instanceof DamagedEvidenceError) return error;
    throw error;
  }
}

export class NewerFormatError extends UserError {
  constructor(runId: string, format: number) {
    super(
      `Run ${runId} is stored in format ${format}, and this Crucible reads up to format ${FORMAT_VERSION}. ` +
        "Please upgrade Crucible. Nothing is wrong with the evidence.",
    );
  }
}

export interface Journal {
  lines: Line[];
  /** How many bytes those lines take, less the last newline. Anything further was torn by a crash. */
  wholeBytes: number;
}

/** The chain starts from the run's id, so a journal copied under another name does not verify. */
function chainEnd(runId: string, lines: readonly Line[]): string {
  return lines.at(-1)?.hash ?? sha256(runId);
}

/** A journal keeps the format that it began in. */
export function nextLine(runId: string, lines: readonly Line[], entry: Entry, at: string): string {
  return chainedRow(
    { v: lines[0]?.v ?? FORMAT_VERSION, seq: lines.length, prev: chainEnd(runId, lines) },
    { at, ...entry },
  );
}

/** A line's hash covers its own text up to the `hash` key, which comes last. A proof relies on the order of the keys. */
export function chainedRow(
  { v, seq, prev }: Pick<Line, "v" | "seq" | "prev">,
  { at, artifacts = {}, ...entry }: Partial<Pick<Line, "at" | "artifacts">>,
): string {
  const recorded = Object.keys(artifacts).length > 0 ? artifacts : undefined;
  const hashed = JSON.stringify({ v, seq, at, prev, ...entry, artifacts: recorded }).slice(0, -1);
  return `${hashed},"hash":"${sha256(hashed)}"}`;
}

export function hashOfRow(row: string): string {
  return row.slice(-64 - '"}'.length, -'"}'.length);
}

export function journalText(rows: readonly string[]): string {
  return rows.map((row) => `${row}\n`).join("");
}

/** SHA-256 by project-relative path, of the files that these lines record and do not release again. */
export function artifactsOf(lines: readonly Pick<Line, "artifacts">[]): Map<string, string> {
  const hashes = new Map<string, string>();
  for (const [path, hash] of lines.flatMap(({ artifacts = {} }) => Object.entries(artifacts))) {
    if (hash === null) hashes.delete(path);
    else hashes.set(path, hash);
  }
  return hashes;
}

export function parseJournal(runId: string, text: string): Journal {
  // A later format may hash its lines in another way, so this comes before any check of ours.
  const format = Number(/^\{"v":(\d+),/.exec(text)?.[1]);
  if (format > FORMAT_VERSION) throw new NewerFormatError(runId, format);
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
  const { data: line } = lineSchema.safeParse(unlessThrows(() => JSON.parse(row)));
  if (!line) throw damaged("is not a journal line");
  if (line.v > FORMAT_VERSION) throw new NewerFormatError(runId, line.v);
  if (line.v < 1 || line.v !== (earlier[0] ?? line).v) throw damaged("is in another format than its journal");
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
