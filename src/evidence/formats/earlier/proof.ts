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

/** Takes all of the file's lines but the checksum. */
export function parseEarlierProof(lines: string[]): EarlierProof {
  const files = new Map<string, Buffer>();
  const proof: EarlierProof = { format: 2, runId: "", rootCommit: null, changes: [], rows: [], files };
  const json = new SharedJsonReader();
  const fileAtLine = new Map<number, { content: Buffer; hash: string }>();
  const entries: { entry: object; artifacts: [path: string, hash: string | null][] }[] = [];

  const vouchFor = (name: string, hash: string | null, content?: Buffer): void => {
    const last = entries.at(-1);
    if (!last) throw new Error("no journal line records this file");
    last.artifacts.push([name, hash]);
    if (content) files.set(name, content);
    else files.delete(name);
  };
  const take = (record: z.infer<typeof recordSchema>, number: number, text: string): void => {
    const expand = (value: unknown): object => JSON.parse(json.read(value, String(number)));
    if (record[0] === "run") [, proof.runId, proof.rootCommit] = record;
    else if (record[0] === "change") proof.changes.push(changeOf([record[1], record[2], record[3], record[4]]));
    else if (record[0] === "line") entries.push({ entry: expand(record[1]), artifacts: [] });
    else if (record[0] === "hash") vouchFor(record[1], record[2]);
    else if (record[0] === "copy") {
      const file = fileAtLine.get(record[2]);
      if (!file) throw new Error("it copies a line that holds no file");
      vouchFor(record[1], file.hash, file.content);
    } else {
      const written = record[0] === "json" ? `${JSON.stringify(expand(record[2]), null, 2)}\n` : text;
      const content = Buffer.from(written, record[0] === "binary" ? "base64" : "utf8");
      const hash = sha256(content);
      fileAtLine.set(number, { content, hash });
      vouchFor(record[1], hash, content);
    }
  };

  // How many lines have been read, which is also the number of the last of them.
  let position = 1;
  const readContent = (): string => {
    let content = "";
    for (let line = lines[position]; line && /^[|"]/.test(line); line = lines[++position])
      content += `${line.startsWith("|") ? line.slice(1) : JSON.parse(line)}\n`;
    if (lines[position] !== NO_FINAL_NEWLINE) return content;
    position += 1;
    return content.slice(0, -1);
  };
  try {
    while (position < lines.length) {
      const line = lines[position++] ?? "";
      const space = line.indexOf(" ");
      const { data: record } = recordSchema.safeParse([line.slice(0, space), ...JSON.parse(`[${line.slice(space)}]`)]);
      if (!record || (record[0] === "run") !== (position === 2))
        throw new Error("it is no record that can stand there");
      take(record, position, record[0] === "text" || record[0] === "binary" ? readContent() : "");
    }
  } catch (error) {
    throw new Error(`at line ${position}, ${messageOf(error)}`, { cause: error });
  }
  for (const [seq, { entry, artifacts }] of entries.entries()) {
    const last = proof.rows.at(-1);
    const link = { v: 2, seq, prev: last === undefined ? sha256(proof.runId) : hashOfRow(last) };
    proof.rows.push(chainedRow(link, { ...entry, artifacts: Object.fromEntries(artifacts) }));
  }
  return proof;
}
