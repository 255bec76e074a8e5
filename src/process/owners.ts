import { statSync } from "node:fs";
import { isRunning } from "./is-running.ts";

const LONGEST_USE_MS = 24 * 60 * 60 * 1000;

/** A process id means something only in its own namespace, and containers may share a folder. */
const NAMESPACE = statSync("/proc/self/ns/pid", { throwIfNoEntry: false })?.ino ?? 0;

/** Stands for this process in the name of something that it holds, so that it can be taken back after a `kill -9`. */
export const OWNER = `${process.pid}.${NAMESPACE}`;

/** `heldSinceMs` decides for an owner in another namespace, which cannot be asked. */
export function hasEnded(owner: string, heldSinceMs: number): boolean {
  const [pid, namespace] = owner.split(".").map(Number);
  if (namespace !== NAMESPACE) return Date.now() - heldSinceMs > LONGEST_USE_MS;
  return !isRunning(Number(pid));
}
