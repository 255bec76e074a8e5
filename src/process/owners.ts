import { readFileSync, statSync } from "node:fs";
import { spawnSync } from "node:child_process";
import { hasCode } from "../errors.ts";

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

/** A killed process takes signals until its parent collects it, which the first process of a container may never do. */
export function isRunning(pid: number): boolean {
  try {
    return process.kill(pid, 0) && !isZombie(pid);
  } catch (error) {
    return hasCode(error, "EPERM");
  }
}

function isZombie(pid: number): boolean {
  if (process.platform === "linux") return /^State:\s+Z/m.test(readFileSync(`/proc/${pid}/status`, "utf8"));
  return /^\s*Z/.test(spawnSync("ps", ["-o", "stat=", "-p", String(pid)], { encoding: "utf8" }).stdout ?? "");
}
