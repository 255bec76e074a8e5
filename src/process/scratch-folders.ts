import { chmod, lstat, mkdtemp, readdir, realpath, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { hasCode } from "../errors.ts";

const PREFIX = "crucible-checkout-";
const OWNER = new RegExp(`^${PREFIX}(\\d+)-\\w{6}$`);

/** A temporary folder that is removed when `use` ends. Its name holds our process id, so a later run can sweep it. */
export async function withScratchFolder<T>(use: (folder: string) => Promise<T>): Promise<T> {
  const parent = await realpath(tmpdir());
  await sweep(parent);
  const folder = await mkdtemp(join(parent, `${PREFIX}${process.pid}-`));
  try {
    return await use(folder);
  } finally {
    await remove(folder);
  }
}

async function sweep(parent: string): Promise<void> {
  for (const name of await readdir(parent)) {
    const owner = OWNER.exec(name)?.[1];
    if (!owner || isRunning(Number(owner))) continue;
    const stats = await lstat(join(parent, name)).catch(() => undefined);
    if (stats?.isDirectory() && stats.uid === process.getuid?.()) await remove(join(parent, name));
  }
}

function isRunning(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return !hasCode(error, "ESRCH");
  }
}

/** What cannot be removed, such as a container's files, must not cost the result of the checks. */
async function remove(folder: string): Promise<void> {
  const removeAll = (): Promise<void> => rm(folder, { recursive: true, force: true, maxRetries: 3 });
  await removeAll()
    .catch(() => makeWritable(folder).then(removeAll))
    .catch(() => {});
}

/** Some tools, Go among them, leave read-only folders. */
async function makeWritable(folder: string): Promise<void> {
  await chmod(folder, 0o700);
  for (const entry of await readdir(folder, { withFileTypes: true })) {
    if (entry.isDirectory()) await makeWritable(join(folder, entry.name)).catch(() => {});
  }
}
