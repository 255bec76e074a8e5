import { setTimeout as sleep } from "node:timers/promises";
import type { lock as Lock } from "proper-lockfile";
import { hasCode } from "../errors.ts";
import { INTERRUPTS } from "./signals.ts";
import { ageOf } from "./age.ts";

/** The least that the library allows. A lock that a killed process left is taken over after this long. */
const STALE_MS = 2000;
const PATIENCE_MS = 60_000;

let loading: Promise<typeof Lock> | undefined;

/** Runs a short, synchronous change to `path` with every other process kept out. */
export async function withLock<T>(path: string, change: () => T): Promise<T> {
  const release = await acquire(path);
  try {
    return change();
  } finally {
    await release();
  }
}

/** Waits only for another holder. The library's own retries would also sit out a full disk. */
async function acquire(path: string): Promise<() => Promise<void>> {
  const lock = await (loading ??= loadLock());
  const deadline = performance.now() + PATIENCE_MS;
  for (;;) {
    try {
      // The change has finished by the time the library could notice a compromise.
      return await lock(path, { realpath: false, stale: STALE_MS, onCompromised: () => undefined });
    } catch (error) {
      if (!hasCode(error, "ELOCKED") || performance.now() > deadline) throw error;
      // The library alone would wait for a clock that went back to reach the lock's time again.
      if (ageOf(`${path}.lock`) <= STALE_MS) await sleep(5 + Math.random() * 45);
    }
  }
}

/** As it loads, the library hooks signals so that they kill the process, even those that should halt a run. */
async function loadLock(): Promise<typeof Lock> {
  const ours = new Set(INTERRUPTS.flatMap((signal) => process.listeners(signal)));
  const { lock } = (await import("proper-lockfile")).default;
  for (const signal of INTERRUPTS) {
    for (const listener of process.listeners(signal)) if (!ours.has(listener)) process.off(signal, listener);
  }
  // Node ignores this one, so that a write past the file-size limit is an error. A second listener keeps it so.
  process.on("SIGXFSZ", () => undefined);
  return lock;
}
