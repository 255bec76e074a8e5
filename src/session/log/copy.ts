import { closeSync, openSync, readSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { Redactor } from "../../evidence/redaction.ts";
import { MASK } from "../../secrets/rules.ts";

/** Strings much larger than this are given memory of their own, which is slow. */
const READ_BYTES = 32 * 1024;
const LONGEST_LINE = 8 * 1024 * 1024;
const NEWLINE = 10;

/** Gets each line as it is stored, without its newline, or undefined if it is too long. */
type LogLineReader = (line: string | undefined) => void;

/** Stores a redacted copy that has the same lines. */
export function copyRedacted(source: string, target: string, onLine: LogLineReader): void {
  const unfinished = `${target}.${process.pid}.crucible-tmp`;
  const input = openSync(source, "r");
  const output = openSync(unfinished, "w", 0o600);
  try {
    copyLines(input, (data) => writeFileSync(output, data), onLine);
    // Renaming over a file makes some file systems write the whole copy out first.
    rmSync(target, { force: true });
    renameSync(unfinished, target);
  } finally {
    closeSync(input);
    closeSync(output);
    rmSync(unfinished, { force: true });
  }
}

function copyLines(input: number, write: (data: Buffer | string) => void, onLine: LogLineReader): void {
  const redactor = new Redactor();
  let line: string | undefined = "";
  const take = (text: string): void => {
    for (const [index, part] of text.split("\n").entries()) {
      if (index > 0) {
        onLine(line);
        line = "";
      }
      line = line === undefined || line.length + part.length > LONGEST_LINE ? undefined : line + part;
    }
  };
  let startsLine = true;
  for (const piece of piecesOf(input)) {
    const text = redactor.write(piece);
    const endsLine = piece.at(-1) === NEWLINE;
    // Whole lines with nothing masked are stored as they came, which saves encoding them again.
    write(startsLine && endsLine && !text.includes(MASK) ? piece : text);
    take(text);
    startsLine = endsLine;
  }
  const rest = redactor.end();
  write(rest);
  take(rest);
  if (line !== "") onLine(line);
}

/** Each ends with a line where it can, and is valid until the next is asked for. */
function* piecesOf(input: number): Generator<Buffer> {
  const buffer = Buffer.allocUnsafe(READ_BYTES);
  for (let position = 0, read = 0; (read = readSync(input, buffer, 0, READ_BYTES, position)) > 0; ) {
    const length = buffer.lastIndexOf(NEWLINE, read - 1) + 1 || read;
    yield buffer.subarray(0, length);
    position += length;
  }
}
