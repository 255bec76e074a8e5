import { type ChildProcess, spawn } from "node:child_process";
import { existsSync } from "node:fs";
import type { Socket } from "node:net";
import { unlessThrows } from "../errors.ts";

/** Each line lists the live groups. The input ends when this process does, even by `kill -9`. */
const WATCHER = 'while read -r line; do live=$line; done; for group in $live; do kill -s KILL -- "-$group"; done';
const GATE = 'read -r _ <&3 && exec "$@" 3<&-';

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

/**
 * Calls `start`, whose process leads a new group and has a pipe as its descriptor 3, and sees to it that the group cannot
 * outlive this process. `gate` goes before the program's name: it holds the program back until the watcher knows of it.
 */
export function startGroup(start: (gate: [string, ...string[]]) => ChildProcess): ChildProcess {
  watcherInput ??= startWatcher();
  // Dash drops variables with names such as `a.b`. Bash passes them on, and with these options reads no start-up file.
  const shell: [string, ...string[]] = existsSync("/bin/bash") ? ["/bin/bash", "--norc", "-p"] : ["/bin/sh"];
  const leader = start([...shell, "-c", GATE, "crucible"]);
  if (leader.pid === undefined) return leader;
  liveGroups.add(leader.pid);
  tellWatcher();
  (leader.stdio[3] as Socket).on("error", () => {}).end("\n");
  return leader;
}

export function signalGroup(group: number, signal: NodeJS.Signals): void {
  // Every member may have ended already.
  if (liveGroups.has(group)) unlessThrows(() => process.kill(-group, signal));
}

/** Kills the group and forgets it, since its number may now be given to another process. */
export function endGroup(group: number): void {
  signalGroup(group, "SIGKILL");
  if (liveGroups.delete(group)) tellWatcher();
}
