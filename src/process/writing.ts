import { mkdirSync, renameSync, type WriteFileOptions, writeFileSync } from "node:fs";
import { dirname } from "node:path";

export function writeWithFolders(path: string, content: string | Buffer, options?: WriteFileOptions): void {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, content, options);
}

/** All or nothing, without waiting for the disk: these files can be made again, and there may be thousands. */
export function replaceFile(path: string, content: string, mode?: number): void {
  const unfinished = `${path}.${process.pid}.crucible-tmp`;
  writeFileSync(unfinished, content, { mode });
  renameSync(unfinished, path);
}
