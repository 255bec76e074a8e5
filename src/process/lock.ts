import { mkdirSync, readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { hasCode } from "../errors.ts";
import { ageOf } from "./age.ts";
import { ifReadable } from "./if-readable.ts";
import { hasEnded, OWNER } from "./owners.ts";

/** A lock that a killed process left is taken over after this long. */
const STALE_MS = 2000;
/** And any lock after this long, since a process id may be given out again. */
const LONGEST_HOLD_MS = 30_000;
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
    if (isAbandoned(lock)) release();
    else await sleep(5 + Math.random() * 45);
  }
  try {
    mkdirSync(join(lock, OWNER));
    return change();
  } finally {
    release();
  }
}

function isAbandoned(lock: string): boolean {
  const owners = ifReadable(() => readdirSync(lock)) ?? [];
  const patience = owners.every((owner) => hasEnded(owner, Date.now())) ? STALE_MS : LONGEST_HOLD_MS;
  return ageOf(lock) > patience;
}
