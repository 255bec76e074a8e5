import { chmodSync, lstatSync, mkdtempSync, readdirSync, realpathSync, rmSync } from "node:fs";
import { rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { hasEnded, OWNER } from "./owners.ts";

const PREFIX = "crucible-scratch-";
const OWNER_IN_NAME = new RegExp(`^${PREFIX}([\\d.]+)-\\w{6}$`);

/** A socket's path may have 103 bytes on macOS, and its own temporary folder would leave a check almost none of them. */
function scratchParent(): string {
  return realpathSync(tmpdir().startsWith("/var/folders/") ? "/tmp" : tmpdir());
}

/** A private temporary folder. Its name says whose it is, so that a later run removes it if this one is killed. */
export function makeScratchFolder(): string {
  return mkdtempSync(join(scratchParent(), `${PREFIX}${OWNER}-`));
}

/** A temporary folder that is removed when `use` ends. */
export async function withScratchFolder<T>(use: (folder: string) => Promise<T>): Promise<T> {
  await removeAbandonedFolders();
  const folder = makeScratchFolder();
  try {
    return await use(folder);
  } finally {
    await removeFolder(folder);
  }
}

export async function removeAbandonedFolders(): Promise<void> {
  const parent = scratchParent();
  for (const name of readdirSync(parent)) {
    const owner = OWNER_IN_NAME.exec(name)?.[1];
    const stats = owner && lstatSync(join(parent, name), { throwIfNoEntry: false });
    if (!stats || !stats.isDirectory() || stats.uid !== process.getuid?.()) continue;
    if (hasEnded(owner, stats.birthtimeMs || stats.mtimeMs)) await removeFolder(join(parent, name));
  }
}

/** What cannot be removed, such as a container's files, must not cost the result of the checks. */
export async function removeFolder(folder: string): Promise<void> {
  const removeAll = (): Promise<void> => rm(folder, { recursive: true, force: true, maxRetries: 3 });
  await removeAll()
    .catch(() => {
      makeWritable(Buffer.from(folder));
      return removeAll();
    })
    .catch(() => {});
}

export function removeNow(path: Buffer): void {
  makeWritable(path);
  rmSync(path, { recursive: true, force: true });
}

/** Some tools, Go among them, leave read-only folders. Links are not followed. */
function makeWritable(path: Buffer): void {
  try {
    if (!lstatSync(path).isDirectory()) return;
    chmodSync(path, 0o700);
    for (const name of readdirSync(path, "buffer")) makeWritable(Buffer.concat([path, Buffer.from("/"), name]));
  } catch {
    // It belongs to another user, and the removal that follows will say so.
  }
}
