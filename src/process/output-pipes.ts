import { spawnSync } from "node:child_process";
import { constants, openSync, rmSync } from "node:fs";
import { Socket } from "node:net";
import { join } from "node:path";
import { unlessThrows } from "../errors.ts";
import { makeScratchFolder } from "./scratch-folders.ts";

export interface OutputPipe {
  /** The descriptor for the child, which the caller closes once the child has it. */
  writeEnd: number;
  output: Socket;
}

/**
 * What Node calls a pipe is a socket, and on Linux a child cannot open a socket by name, as `echo > /dev/stderr` does.
 * This gives real pipes there, for stdout and stderr. Without them, the caller uses Node's.
 */
export function openOutputPipes(): OutputPipe[] {
  return (process.platform === "linux" && unlessThrows(makePipes)) || [];
}

function makePipes(): OutputPipe[] {
  const folder = makeScratchFolder();
  try {
    const paths = [join(folder, "stdout"), join(folder, "stderr")];
    spawnSync("mkfifo", paths, { stdio: "ignore" });
    return paths.map((path) => ({
      output: new Socket({ fd: openSync(path, constants.O_RDONLY | constants.O_NONBLOCK), writable: false }),
      writeEnd: openSync(path, constants.O_WRONLY),
    }));
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}
