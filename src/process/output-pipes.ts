import { spawnSync } from "node:child_process";
import { constants, openSync, rmSync } from "node:fs";
import { Socket } from "node:net";
import { join } from "node:path";
import { makeScratchFolder } from "./scratch-folders.ts";

export interface OutputPipe {
  /** The descriptor for the child, which the caller closes once the child has it. */
  writeEnd: number;
  output: Socket;
}

/** Making them takes a process, so several are made at once. */
const PIPES_AT_ONCE = 12;

const readEnds: number[] = [];

/**
 * What Node calls a pipe is a socket, and on Linux a child cannot open a socket by name, as `echo > /dev/stderr` does.
 * This gives a real pipe there. Without one, the caller uses Node's.
 */
export function openOutputPipe(): OutputPipe | undefined {
  if (process.platform !== "linux") return undefined;
  try {
    if (readEnds.length === 0) makePipes();
    const fd = readEnds.pop();
    const writeEnd = openSync(`/proc/self/fd/${fd}`, constants.O_WRONLY);
    return { writeEnd, output: new Socket({ fd, writable: false }) };
  } catch {
    return undefined;
  }
}

function makePipes(): void {
  const folder = makeScratchFolder();
  try {
    const paths = Array.from({ length: PIPES_AT_ONCE }, (_, number) => join(folder, String(number)));
    spawnSync("mkfifo", paths, { stdio: "ignore" });
    readEnds.push(...paths.map((path) => openSync(path, constants.O_RDONLY | constants.O_NONBLOCK)));
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}
