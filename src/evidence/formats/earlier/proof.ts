// Reads a proof of format 2, which holds a run's whole journal and the files that it records.
import * as z from "zod";
import { messageOf } from "../../../errors.ts";
import type { TreeChange } from "../../../git/tree-changes.ts";
import { sha256 } from "../../../hash.ts";
import { chainedRow, hashOfRow } from "../../journal.ts";
import { objectId, version } from "../../proof/schema.ts";
import { changeOf } from "../../proof/to-run.ts";
import { SharedJsonReader } from "./shared-json.ts";

export interface EarlierProof {
  format: 2;
  runId: string;
  /** The first commit of the history that the work was done in, where that was known. */
  rootCommit: string | null;
  changes: TreeChange[];
  /** The journal's lines, byte for byte. */
  rows: string[];
  /** By project-relative path. A recorded file that is not here is kept as its hash alone. */
  files: ReadonlyMap<string, Buffer>;
}

const NO_FINAL_NEWLINE = "\\ no newline at the end";

const path = z.string();

const recordSchema = z.union([
  z.tuple([z.literal("run"), z.string(), objectId.nullable()]),
  z.tuple([z.literal("change"), path, version, version, path.optional()]),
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

/** Takes all of the file's lines but the checksum. */
export function parseEarlierProof(lines: string[]): EarlierProof {
  const reader = new ProofReader(lines);
  try {
    reader.readAll();
  } catch (error) {
    throw new Error(`at line ${reader.position}, ${messageOf(error)}`, { cause: error });
  }
  return reader.proof;
}

class ProofReader {
  private readonly files = new Map<string, Buffer>();
  readonly proof: EarlierProof = { format: 2, runId: "", rootCommit: null, changes: [], rows: [], files: this.files };
  /** How many lines have been read, which is also the number of the last of them. */
  position = 1;
  private readonly json = new SharedJsonReader();
  private readonly fileAtLine = new Map<number, StoredFile>();
  private open?: { entry: object; artifacts: [path: string, hash: string | null][] };

  constructor(private readonly lines: string[]) {}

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
      case "change":
        this.proof.changes.push(changeOf([record[1], record[2], record[3], record[4]]));
        return;
      case "line":
        this.closeJournalLine();
        this.open = { entry: JSON.parse(this.json.read(record[1], String(number))), artifacts: [] };
        return;
      case "hash":
        this.files.delete(record[1]);
        return this.vouchFor(record[1], record[2]);
      case "copy":
        return this.keep(record[1], this.fileAtLine.get(record[2]));
      case "json": {
        const value = JSON.parse(this.json.read(record[2], String(number)));
        return this.store(record[1], number, Buffer.from(`${JSON.stringify(value, null, 2)}\n`));
      }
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
    const link = { v: 2, seq: rows.length, prev: last === undefined ? sha256(runId) : hashOfRow(last) };
    rows.push(chainedRow(link, { ...entry, artifacts: Object.fromEntries(artifacts) }));
  }
}
