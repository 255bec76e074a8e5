import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { hasCode } from "../errors.ts";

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
