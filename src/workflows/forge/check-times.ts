import { join } from "node:path";
import * as z from "zod";
import { readRecord, writeRecord } from "../../project/private-records.ts";
import { ensureStateFolder } from "../../git/checkout.ts";
import type { ForgeJob } from "./job.ts";

const timesSchema = z.record(z.string(), z.number());

/** Tells the host which of the project's checks `work` is at, and how long that one took in the last run. */
export async function showingChecks<T>(
  { run, announce }: ForgeJob,
  work: (onCheck: (name: string) => void) => Promise<T>,
): Promise<T> {
  const file = join(ensureStateFolder(run.project), "check-times.json");
  const times = new Map(Object.entries(readRecord(file, timesSchema) ?? {}));
  let running: { name: string; began: number } | undefined;
  const noteTime = (): void => {
    if (!running) return;
    times.set(running.name, Math.round(performance.now() - running.began));
    writeRecord(file, Object.fromEntries(times));
  };
  const result = await work((name) => {
    noteTime();
    running = { name, began: performance.now() };
    announce({ name, lastMs: times.get(name) });
  });
  noteTime();
  announce(undefined);
  return result;
}
