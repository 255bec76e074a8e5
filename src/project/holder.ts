import { rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import * as z from "zod";
import { UserError } from "../errors.ts";
import { readRecord } from "./private-records.ts";
import { ensureStateFolder } from "../git/checkout.ts";
import type { Project } from "./project.ts";
import { ageOf, touch } from "../process/age.ts";
import { withLock } from "../process/lock.ts";
import { removeAbandonedFolders } from "../process/scratch-folders.ts";
import { isRunning } from "../process/owners.ts";

const HOLDER_FILE = "holder.json";
const WAIT_MS = 200;
const HEARTBEAT_MS = 5000;
/** A process id can be given out again, so the holder must also have shown life this recently. */
const SILENT_MS = 60_000;

const holderSchema = z.object({ pid: z.int().positive(), command: z.string(), since: z.string() });
export type Holder = z.infer<typeof holderSchema>;

/** The other process that is driving a run in this checkout right now. */
export function liveHolder(project: Project): Holder | undefined {
  const path = join(project.stateRoot, HOLDER_FILE);
  const holder = readRecord(path, holderSchema);
  const isLive = holder && holder.pid !== process.pid && isRunning(holder.pid) && ageOf(path) < SILENT_MS;
  return isLive ? holder : undefined;
}

/**
 * A checkout has one run at a time, so one process holds it. Nobody started the proof of a turn's work (`next`), so others
 * wait for that, until `signal` fires.
 */
export async function whileHolding<T>(
  project: Project,
  command: string,
  work: () => Promise<T>,
  signal?: AbortSignal,
): Promise<T> {
  const path = join(ensureStateFolder(project), HOLDER_FILE);
  const take = (): Holder | undefined => {
    const holder = liveHolder(project);
    if (!holder) writeFileSync(path, JSON.stringify({ pid: process.pid, command, since: new Date().toISOString() }));
    return holder;
  };
  for (let holder = await withLock(path, take); holder; holder = await withLock(path, take)) {
    if (holder.command !== "next" || signal?.aborted) {
      throw new UserError(
        `\`crucible ${holder.command}\` (process ${holder.pid}) has been running in this project since ${holder.since}. ` +
          "Wait for it, or stop it and run `crucible prove`.",
      );
    }
    await sleep(WAIT_MS);
  }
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
