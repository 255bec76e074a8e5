import { isUtf8 } from "node:buffer";
import * as z from "zod";
import { messageOf } from "../../../errors.ts";
import { toRaw } from "../../../git/git.ts";
import type { IndexEntry } from "../../../git/private-index.ts";
import { sha256 } from "../../../hash.ts";
import { chainedRow, DamagedEvidenceError, hashOfRow, NewerFormatError } from "../../journal.ts";
import { HEADING, indented, NO_FINAL_NEWLINE, PROOF_FORMAT, type ProofContents } from "./proof-text.ts";
import { SharedJsonReader } from "./shared-json.ts";

const path = z.string();
const objectId = "(?:[\\da-f]{40}|[\\da-f]{64})";
const side = z
  .string()
  .regex(new RegExp(`^[0-7]{6} ${objectId}$`))
  .nullable();

const recordSchema = z.union([
  z.tuple([
    z.literal("run"),
    z.string(),
    z
      .string()
      .regex(new RegExp(`^${objectId}$`))
      .nullable(),
  ]),
  z.tuple([z.literal("change"), path, side, side, path.optional()]),
  z.tuple([z.literal("line"), z.unknown()]),
  z.tuple([z.literal("hash"), path, z.string().nullable()]),
  z.tuple([z.literal("copy"), path, z.int()]),
  z.tuple([z.literal("json"), path, z.unknown()]),
  z.tuple([z.literal("text"), path]),
  z.tuple([z.literal("binary"), path]),
]);

interface StoredFile {
  content: Buffer;
  hash: string;
}

/** Throws `DamagedEvidenceError` unless these are the bytes of run `runId`'s proof, whatever became of their line ends. */
export function parseProof(runId: string, bytes: Buffer): ProofContents {
  const damaged = (problem: string): Error => new DamagedEvidenceError(`The proof file of run ${runId} ${problem}.`);
  const lines = new TextDecoder().decode(bytes).split(/\r\n?|\n/);
  while (lines.at(-1) === "") lines.pop();
  const format = Number(new RegExp(`^${HEADING} (\\d+)$`).exec(lines[0] ?? "")?.[1]);
  if (format > PROOF_FORMAT) throw new NewerFormatError(runId, format);
  const seal = lines.pop();
  if (!(format >= 2) || !isUtf8(bytes) || seal !== `end ${sha256(`${lines.join("\n")}\n`)}`) {
    throw damaged("was altered or cut short after it was written");
  }
  const reader = new ProofReader(lines, format);
  try {
    reader.readAll();
  } catch (error) {
    throw damaged(`cannot be read at line ${reader.position}: ${messageOf(error).slice(0, 200)}`);
  }
  if (reader.proof.runId !== runId) throw damaged("was written under another name");
  return reader.proof;
}

class ProofReader {
  private readonly files = new Map<string, Buffer>();
  readonly proof: ProofContents = { runId: "", rootCommit: null, changes: [], rows: [], files: this.files };
  /** How many lines have been read, which is also the number of the last of them. */
  position = 1;
  private readonly json = new SharedJsonReader();
  private readonly fileAtLine = new Map<number, StoredFile>();
  private open?: { entry: object; artifacts: [path: string, hash: string | null][] };

  constructor(
    private readonly lines: string[],
    private readonly format: number,
  ) {}

  readAll(): void {
    while (this.position < this.lines.length) this.readRecord(this.lines[this.position++] ?? "");
    this.closeJournalLine();
  }

  private readRecord(line: string): void {
    const space = line.indexOf(" ");
    const { data: record } = recordSchema.safeParse([line.slice(0, space), ...JSON.parse(`[${line.slice(space)}]`)]);
    if (!record || (record[0] === "run") !== (this.position === 2))
      throw new Error("it is no record that can stand there");
    const number = this.position;
    switch (record[0]) {
      case "run":
        [, this.proof.runId, this.proof.rootCommit] = record;
        return;
      case "change": {
        const [, name, oldSide, newSide, raw = toRaw(name)] = record;
        const [before, after] = [entryOf(oldSide, raw), entryOf(newSide, raw)];
        this.proof.changes.push({
          path: name,
          status: before ? (after ? "modified" : "deleted") : "added",
          before,
          after,
        });
        return;
      }
      case "line":
        this.closeJournalLine();
        this.open = { entry: JSON.parse(this.json.read(record[1], String(number))), artifacts: [] };
        return;
      case "hash":
        this.files.delete(record[1]);
        return this.vouchFor(record[1], record[2]);
      case "copy":
        return this.keep(record[1], this.fileAtLine.get(record[2]));
      case "json":
        return this.store(
          record[1],
          number,
          Buffer.from(indented(JSON.parse(this.json.read(record[2], String(number))))),
        );
      case "text":
        return this.store(record[1], number, Buffer.from(this.readContent()));
      case "binary":
        return this.store(record[1], number, Buffer.from(this.readContent(), "base64"));
    }
  }

  private readContent(): string {
    let content = "";
    for (let line = this.lines[this.position]; line !== undefined; line = this.lines[++this.position]) {
      if (line.startsWith("|")) content += `${line.slice(1)}\n`;
      else if (line.startsWith('"')) content += `${JSON.parse(line)}\n`;
      else break;
    }
    if (this.lines[this.position] !== NO_FINAL_NEWLINE) return content;
    this.position += 1;
    return content.slice(0, -1);
  }

  private store(name: string, number: number, content: Buffer): void {
    const file = { content, hash: sha256(content) };
    this.fileAtLine.set(number, file);
    this.keep(name, file);
  }

  private keep(name: string, file: StoredFile | undefined): void {
    if (!file) throw new Error("it copies a line that holds no file");
    this.files.set(name, file.content);
    this.vouchFor(name, file.hash);
  }

  private vouchFor(name: string, hash: string | null): void {
    if (!this.open) throw new Error("no journal line records this file");
    this.open.artifacts.push([name, hash]);
  }

  private closeJournalLine(): void {
    if (!this.open) return;
    const { runId, rows } = this.proof;
    const { entry, artifacts } = this.open;
    const last = rows.at(-1);
    const link = { v: this.format, seq: rows.length, prev: last === undefined ? sha256(runId) : hashOfRow(last) };
    rows.push(chainedRow(link, { ...entry, artifacts: Object.fromEntries(artifacts) }));
  }
}

function entryOf(written: string | null, rawPath: string): IndexEntry | undefined {
  return written === null ? undefined : { mode: written.slice(0, 6), hash: written.slice(7), path: rawPath };
}
