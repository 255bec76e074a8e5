import { mkdirSync, rmSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { hasCode } from "../errors.ts";
import { ageOf } from "./age.ts";

/** A lock that a killed process left is taken over after this long. */
const STALE_MS = 2000;
const PATIENCE_MS = 60_000;

/** Runs a short, synchronous change to `path` with every other process kept out. The lock is a folder beside it. */
export async function withLock<T>(path: string, change: () => T): Promise<T> {
  const lock = `${path}.lock`;
  const release = (): void => rmSync(lock, { recursive: true, force: true });
  const deadline = performance.now() + PATIENCE_MS;
  for (;;) {
    try {
      mkdirSync(lock);
      break;
    } catch (error) {
      if (!hasCode(error, "EEXIST") || performance.now() > deadline) throw error;
    }
    if (ageOf(lock) > STALE_MS) release();
    else await sleep(5 + Math.random() * 45);
  }
  try {
    return change();
  } finally {
    release();
  }
}
