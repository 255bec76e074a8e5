import { isUtf8 } from "node:buffer";
import { toRaw } from "../../../git/git.ts";
import type { TreeChange } from "../../../git/tree-changes.ts";
import { sha256 } from "../../../hash.ts";
import { HEADING, indented, NO_FINAL_NEWLINE, PROOF_FORMAT, type ProofContents } from "./proof-text.ts";
import { SharedJsonWriter } from "./shared-json.ts";

/** What editors and fixers take for a line end or strip, and what makes a terminal or a diff view show other text. */
const FRAGILE = /[\0-\x08\n-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ufeff]/g;
const BASE64_LINE = /.{1,120}/g;
/** The files that Crucible itself derives from the journal, as opposed to what a check saved. */
const OWN_JSON = /\/(?:report|(?:reviewer|oracle)-[\w-]+)\.json$/;

export function proofText(proof: ProofContents): string {
  const writer = new ProofWriter(proof.files);
  writer.lines.push(`${HEADING} ${PROOF_FORMAT}`);
  writer.record("run", proof.runId, proof.rootCommit);
  for (const change of proof.changes) writer.change(change);
  for (const row of proof.rows) writer.journalLine(row);
  const body = `${writer.lines.join("\n")}\n`;
  return `${body}end ${sha256(body)}\n`;
}

class ProofWriter {
  readonly lines: string[] = [];
  private readonly json = new SharedJsonWriter();
  private readonly lineOfContent = new Map<string, number>();

  constructor(private readonly files: ProofContents["files"]) {}

  record(keyword: string, ...values: unknown[]): void {
    this.lines.push(`${keyword} ${quoted(values).slice(1, -1)}`);
  }

  change({ path, before, after }: TreeChange): void {
    const raw = (after ?? before)?.path;
    const sides = [before, after].map((entry) => (entry ? `${entry.mode} ${entry.hash}` : null));
    this.record("change", path, ...sides, ...(raw === toRaw(path) ? [] : [raw]));
  }

  /** The line's number and hashes follow from the rest, and the files that it records come after it. */
  journalLine(row: string): void {
    const { v: _v, seq: _seq, prev: _prev, hash: _hash, artifacts = {}, ...entry } = JSON.parse(row);
    this.record("line", this.json.write(entry, this.nextNumber()));
    for (const [path, hash] of Object.entries<string | null>(artifacts)) this.file(path, hash);
  }

  private file(path: string, hash: string | null): void {
    const content = this.files.get(path);
    if (content === undefined || sha256(content) !== hash) return this.record("hash", path, hash);
    const earlier = this.lineOfContent.get(hash);
    if (earlier !== undefined) return this.record("copy", path, earlier);
    this.lineOfContent.set(hash, this.lines.length + 1);
    if (isBinary(content)) {
      this.record("binary", path);
      for (const [line] of content.toString("base64").matchAll(BASE64_LINE)) this.lines.push(`|${line}`);
      return;
    }
    const text = content.toString();
    const json = OWN_JSON.test(path) ? jsonIn(text) : undefined;
    if (json === undefined) this.text(path, text);
    else this.record("json", path, this.json.write(json, this.nextNumber()));
  }

  private text(path: string, text: string): void {
    this.record("text", path);
    const lines = text.split("\n");
    const unended = lines.at(-1) !== "";
    for (const line of unended ? lines : lines.slice(0, -1)) {
      this.lines.push(line.search(FRAGILE) >= 0 || line !== line.trimEnd() ? quoted(line) : `|${line}`);
    }
    if (unended) this.lines.push(NO_FINAL_NEWLINE);
  }

  private nextNumber(): string {
    return String(this.lines.length + 1);
  }
}

export function isBinary(content: Buffer): boolean {
  return !isUtf8(content);
}

/** The value of a file that is exactly that value, indented. */
function jsonIn(text: string): Parameters<SharedJsonWriter["write"]>[0] | undefined {
  try {
    const value = JSON.parse(text);
    return indented(value) === text ? value : undefined;
  } catch {
    return undefined;
  }
}

function quoted(value: unknown): string {
  return JSON.stringify(value).replace(FRAGILE, (char) => `\\u${char.charCodeAt(0).toString(16).padStart(4, "0")}`);
}
