import {
  accessSync,
  constants,
  existsSync,
  lstatSync,
  mkdirSync,
  readFileSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { dirname, join } from "node:path";
import writeFileAtomic from "write-file-atomic";
import { UserError } from "../errors.ts";
import { pluginRoot } from "../project/installation.ts";

/** As raw text, which has one character for each byte. */
export const BOM = "\xEF\xBB\xBF";
const MAX_BYTES = 10 * 1024 * 1024;

export function template(name: string, values: Record<string, string | undefined> = {}): string {
  const text = readFileSync(join(pluginRoot(), "dist/templates", name), "utf8");
  return text.replace(/\{\{(\w+)\}\}/g, (whole, key: string) => values[key] ?? whole);
}

/** True of a link to nothing too. */
export function isTaken(path: string): boolean {
  return lstatSync(path, { throwIfNoEntry: false }) !== undefined;
}

/** One character for each byte, or `undefined` if there is no such file. */
export function readRaw(path: string): string | undefined {
  if (!isTaken(path)) return undefined;
  const stats = statSync(path, { throwIfNoEntry: false });
  if (!stats?.isFile()) throw new UserError(`${path} is not a file, or a link to one. Move it away.`);
  if (stats.size > MAX_BYTES) throw new UserError(`${path} is over 10 MB. Shorten it.`);
  return readFileSync(path, "latin1");
}

/** Throws now what writing this file would throw later. */
export function requireWritable(path: string): void {
  if (existsSync(path)) accessSync(path, constants.W_OK);
  let folder = dirname(path);
  while (!existsSync(folder)) folder = dirname(folder);
  if (!statSync(folder).isDirectory()) throw new UserError(`${folder} has to be a folder. Move that file away.`);
  accessSync(folder, constants.W_OK);
}

/** Keeps the file's mode, owner and links. */
export function writeRaw(path: string, raw: string): void {
  mkdirSync(dirname(path), { recursive: true });
  const hasOtherNames = (statSync(path, { throwIfNoEntry: false })?.nlink ?? 1) > 1;
  (hasOtherNames ? writeFileSync : writeFileAtomic.sync)(path, Buffer.from(raw, "latin1"));
}
