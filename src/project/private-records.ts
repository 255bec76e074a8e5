import { mkdirSync, readdirSync, readFileSync, rmSync, statSync } from "node:fs";
import { dirname, join } from "node:path";
import type * as z from "zod";
import { unlessThrows } from "../errors.ts";
import { replaceFile } from "../process/writing.ts";

/** A record in this checkout's private state. One that is missing or unreadable is as good as none. */
export function readRecord<T>(path: string, schema: z.ZodType<T>): T | undefined {
  return unlessThrows(() => schema.parse(JSON.parse(readFileSync(path, "utf8"))));
}

/** All or nothing, and for the user's eyes alone. */
export function writeRecord(path: string, record: unknown): void {
  mkdirSync(dirname(path), { recursive: true });
  replaceFile(path, JSON.stringify(record), 0o600);
}

/** Removes the oldest files of a folder until it is within these limits. */
export function keepNewest(folder: string, { files, bytes = Infinity }: { files: number; bytes?: number }): void {
  const found = readdirSync(folder).flatMap((name) => {
    const stats = statSync(join(folder, name), { throwIfNoEntry: false });
    return stats ? [{ name, stats }] : [];
  });
  let used = 0;
  for (const [index, { name, stats }] of found.sort((a, b) => b.stats.mtimeMs - a.stats.mtimeMs).entries()) {
    used += stats.size;
    if (used > bytes || index >= files) rmSync(join(folder, name), { force: true });
  }
}
