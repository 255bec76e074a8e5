import { createReadStream } from "node:fs";
import { rename, rm, writeFile } from "node:fs/promises";
import { Redactor } from "../../evidence/redaction.ts";

const LONGEST_LINE = 8 * 1024 * 1024;

/** Stores a redacted copy with the same lines. `onLine` gets each as it is stored, or undefined if it is too long. */
export async function copyRedacted(source: string, target: string, onLine: (line?: string) => void): Promise<void> {
  const redactor = new Redactor();
  let line: string | undefined = "";
  const take = (text: string): string => {
    for (const [index, part] of text.split("\n").entries()) {
      if (index > 0) {
        onLine(line);
        line = "";
      }
      line = line === undefined || line.length + part.length > LONGEST_LINE ? undefined : line + part;
    }
    return text;
  };
  async function* redacted(): AsyncGenerator<string> {
    for await (const piece of createReadStream(source)) yield take(redactor.write(piece));
    yield take(redactor.end());
  }
  const unfinished = `${target}.${process.pid}.crucible-tmp`;
  try {
    await writeFile(unfinished, redacted(), { mode: 0o600 });
    await rename(unfinished, target);
  } finally {
    await rm(unfinished, { force: true });
  }
  if (line !== "") onLine(line);
}
