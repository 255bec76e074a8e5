import { spawnSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";

/**
 * Every process that a pass starts inherits this variable, also one that leaves its process group. Without `_ID` it would
 * be taken for a password, and its value masked.
 */
export const PASS_MARK = "CRUCIBLE_PASS_ID";

/** Kills the other processes whose environment has this mark. Only a sandbox can catch one that drops it. */
export function endStrays(mark: string): void {
  for (const pid of marked(`${PASS_MARK}=${mark}`).filter((one) => one !== process.pid)) {
    try {
      process.kill(pid, "SIGKILL");
    } catch {
      // It has just ended.
    }
  }
}

function marked(entry: string): number[] {
  if (process.platform === "linux") {
    const pids = readdirSync("/proc").filter((name) => /^\d+$/.test(name));
    return pids.filter((pid) => environmentOf(pid).includes(entry)).map(Number);
  }
  const options = { encoding: "utf8", env: {}, maxBuffer: Number.POSITIVE_INFINITY } as const;
  const lines = (spawnSync("/bin/ps", ["-xEww", "-o", "pid=", "-o", "command="], options).stdout ?? "").split("\n");
  return lines.filter((line) => line.split(" ").includes(entry)).map((line) => Number.parseInt(line, 10));
}

function environmentOf(pid: string): string[] {
  try {
    return readFileSync(`/proc/${pid}/environ`, "utf8").split("\0");
  } catch {
    return [];
  }
}
