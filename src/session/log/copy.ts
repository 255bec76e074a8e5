import { closeSync, openSync, readSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { processSecrets, Redactor } from "../../evidence/redaction.ts";
import { secretSieve } from "../../secrets/secret-sieve.ts";

/** Strings much larger than this are given memory of their own, which is slow. */
const READ_BYTES = 64 * 1024;
const LONGEST_LINE_BYTES = 8 * 1024 * 1024;
const NEWLINE = 10;

/** Gets each line as it is stored, one character to a byte and without its newline, or undefined if it is too long. */
type LineReader = (line: string | undefined) => void;

/** Stores a redacted copy that has the same lines. Those that can hold no secret are copied without being decoded. */
export function copyRedacted(source: string, target: string, onLine: LineReader): void {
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

function copyLines(input: number, write: (data: Buffer | string) => void, onLine: LineReader): void {
  const redactor = new Redactor();
  const mayHoldSecret = secretSieve(processSecrets());
  const copyBlock = (bytes: Buffer): void => {
    const text = bytes.toString("latin1");
    const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
    let written = 0;
    for (let start = 0, end = 0; start < bytes.length; start = end) {
      end = text.indexOf("\n", start) + 1 || bytes.length;
      const isWhole = bytes[end - 1] === NEWLINE;
      let line = text.slice(start, end);
      if (!redactor.isIdle || mayHoldSecret(view, text, start, end)) {
        const original = bytes.subarray(start, end);
        const redacted = Buffer.from(redactor.write(original) + (isWhole ? "" : redactor.end()));
        if (!redacted.equals(original)) {
          write(Buffer.concat([bytes.subarray(written, start), redacted]));
          [written, line] = [end, redacted.toString("latin1")];
        }
      }
      onLine(isWhole ? line.slice(0, -1) : line);
    }
    write(bytes.subarray(written));
  };
  for (const { bytes, overlong } of blocksOf(input)) {
    if (overlong === "begins") onLine(undefined);
    if (overlong) write(redactor.write(bytes));
    else copyBlock(bytes);
  }
  write(redactor.end());
}

/** Whole lines, or else pieces of one line that is too long to hold. Each is valid until the next is asked for. */
function* blocksOf(input: number): Generator<{ bytes: Buffer; overlong?: "begins" | "continues" }> {
  const buffer = Buffer.allocUnsafe(LONGEST_LINE_BYTES + READ_BYTES);
  let held = 0;
  let inOverlongLine = false;
  for (let read = 0; (read = readSync(input, buffer, held, READ_BYTES, null)) > 0; ) {
    const fresh = buffer.subarray(held, held + read);
    const newline: number = inOverlongLine ? fresh.indexOf(NEWLINE) : fresh.lastIndexOf(NEWLINE);
    let taken = newline < 0 ? 0 : held + newline + 1;
    held += read;
    if (inOverlongLine || (taken === 0 && held > LONGEST_LINE_BYTES)) {
      taken ||= held;
      for (let start = 0; start < taken; start += READ_BYTES) {
        const bytes = buffer.subarray(start, Math.min(taken, start + READ_BYTES));
        yield { bytes, overlong: inOverlongLine || start > 0 ? "continues" : "begins" };
      }
      inOverlongLine = newline < 0;
    } else if (taken > 0) yield { bytes: buffer.subarray(0, taken) };
    if (taken > 0) buffer.copyWithin(0, taken, held);
    held -= taken;
  }
  yield { bytes: buffer.subarray(0, held) };
}
