import { spawn } from "node:child_process";
import type { Socket } from "node:net";

/** Each line lists the live groups. The input ends when this process does, even by `kill -9`. */
const WATCHER = 'while read -r line; do live=$line; done; for group in $live; do kill -s KILL -- "-$group"; done';

const liveGroups = new Set<number>();
let watcherInput: Socket | undefined;

function startWatcher(): Socket {
  const watcher = spawn("/bin/sh", ["-c", WATCHER], {
    cwd: "/",
    env: {},
    detached: true,
    stdio: ["pipe", "ignore", "ignore"],
  });
  const forget = (): void => {
    watcherInput = undefined;
  };
  watcher.on("error", forget).unref();
  return (watcher.stdin as Socket).on("error", forget).unref();
}

function tellWatcher(): void {
  watcherInput ??= startWatcher();
  watcherInput.write(`${[...liveGroups].join(" ")}\n`);
}

/** Calls `start`, whose process leads a new group, and sees to it that the group cannot outlive this process. */
export function startGroup<Leader extends { pid?: number | undefined }>(start: () => Leader): Leader {
  watcherInput ??= startWatcher();
  const leader = start();
  if (leader.pid !== undefined) liveGroups.add(leader.pid);
  tellWatcher();
  return leader;
}

export function signalGroup(group: number, signal: NodeJS.Signals): void {
  if (!liveGroups.has(group)) return;
  try {
    process.kill(-group, signal);
  } catch {
    // Every member has ended already.
  }
}

/** Kills the group and forgets it, since its number may now be given to another process. */
export function endGroup(group: number): void {
  signalGroup(group, "SIGKILL");
  if (liveGroups.delete(group)) tellWatcher();
}
