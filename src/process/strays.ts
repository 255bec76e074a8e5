import { spawnSync } from "node:child_process";
import { readdirSync } from "node:fs";
import { unlessThrows } from "../errors.ts";
import { textOrEmpty } from "./if-readable.ts";

/**
 * Every process that a pass starts inherits this variable, also one that leaves its process group. Without `_ID` it would
 * be taken for a password, and its value masked.
 */
export const PASS_MARK = "CRUCIBLE_PASS_ID";

/** Kills the other processes whose environment has this mark. Only a sandbox can catch one that drops it. */
export function endStrays(mark: string): void {
  const strays = marked(`${PASS_MARK}=${mark}`).filter((pid) => pid !== process.pid);
  // One may have just ended.
  for (const pid of strays) unlessThrows(() => process.kill(pid, "SIGKILL"));
}

function marked(entry: string): number[] {
  if (process.platform === "linux") {
    const pids = readdirSync("/proc").filter((name) => /^\d+$/.test(name));
    return pids.filter((pid) => textOrEmpty(`/proc/${pid}/environ`).split("\0").includes(entry)).map(Number);
  }
  const options = { encoding: "utf8", env: {}, maxBuffer: Number.POSITIVE_INFINITY } as const;
  const lines = (spawnSync("/bin/ps", ["-xEww", "-o", "pid=", "-o", "command="], options).stdout ?? "").split("\n");
  return lines.filter((line) => line.split(" ").includes(entry)).map((line) => Number.parseInt(line, 10));
}
