import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import * as z from "zod";
import { UserError } from "../errors.ts";
import { ensureStateFolder, type Project } from "./project.ts";
import { ageOf, touch } from "../process/age.ts";
import { isRunning } from "../process/is-running.ts";
import { withLock } from "../process/lock.ts";
import { removeAbandonedFolders } from "../process/scratch-folders.ts";

const HOLDER_FILE = "holder.json";
const HEARTBEAT_MS = 5000;
/** A process id can be given out again, so the holder must also have shown life this recently. */
const SILENT_MS = 60_000;

const holderSchema = z.object({ pid: z.int().positive(), command: z.string(), since: z.string() });
export type Holder = z.infer<typeof holderSchema>;

/** The other process that is driving a run in this checkout right now. */
export function liveHolder(project: Project): Holder | undefined {
  const path = join(project.stateRoot, HOLDER_FILE);
  try {
    const holder = holderSchema.parse(JSON.parse(readFileSync(path, "utf8")));
    const isLive = holder.pid !== process.pid && isRunning(holder.pid) && ageOf(path) < SILENT_MS;
    return isLive ? holder : undefined;
  } catch {
    return undefined;
  }
}

/** Two runs in one checkout would judge each other's edits, so one process holds it at a time. */
export async function whileHolding<T>(project: Project, command: string, work: () => Promise<T>): Promise<T> {
  const path = join(ensureStateFolder(project), HOLDER_FILE);
  await withLock(path, () => {
    const holder = liveHolder(project);
    if (holder) {
      throw new UserError(
        `\`crucible ${holder.command}\` (process ${holder.pid}) has been running in this project since ${holder.since}. ` +
          "Wait for it, or stop it and run `crucible resume`.",
      );
    }
    writeFileSync(path, JSON.stringify({ pid: process.pid, command, since: new Date().toISOString() }));
  });
  const heartbeat = setInterval(() => touch(path), HEARTBEAT_MS).unref();
  try {
    // The last holder may have been killed after its last check, and then no later pass would clear up after it.
    await removeAbandonedFolders();
    return await work();
  } finally {
    clearInterval(heartbeat);
    if (!liveHolder(project)) rmSync(path, { force: true });
  }
}
