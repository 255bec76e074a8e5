import { closeSync, openSync, readSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { Redactor } from "../../evidence/redaction.ts";

/** Strings much larger than this are given memory of their own, which is slow. */
const READ_BYTES = 64 * 1024;
const LONGEST_LINE = 8 * 1024 * 1024;

/** Gets each line as it is stored, without its newline, or undefined if it is too long. */
type LineReader = (line: string | undefined) => void;

/** Stores a redacted copy that has the same lines. */
export function copyRedacted(source: string, target: string, onLine: LineReader): void {
  const unfinished = `${target}.${process.pid}.crucible-tmp`;
  const input = openSync(source, "r");
  const output = openSync(unfinished, "w", 0o600);
  try {
    copyLines(input, (text) => writeFileSync(output, text), onLine);
    // Renaming over a file makes some file systems write the whole copy out first.
    rmSync(target, { force: true });
    renameSync(unfinished, target);
  } finally {
    closeSync(input);
    closeSync(output);
    rmSync(unfinished, { force: true });
  }
}

function copyLines(input: number, write: (text: string) => void, onLine: LineReader): void {
  const redactor = new Redactor();
  let line: string | undefined = "";
  const take = (text: string): void => {
    write(text);
    for (const [index, part] of text.split("\n").entries()) {
      if (index > 0) {
        onLine(line);
        line = "";
      }
      line = line === undefined || line.length + part.length > LONGEST_LINE ? undefined : line + part;
    }
  };
  const buffer = Buffer.allocUnsafe(READ_BYTES);
  for (let read = 0; (read = readSync(input, buffer)) > 0; ) take(redactor.write(buffer.subarray(0, read)));
  take(redactor.end());
  if (line !== "") onLine(line);
}
