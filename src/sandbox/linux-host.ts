// What the kernel says of this machine's mounts and sockets.
import { lstatSync, readFileSync } from "node:fs";
import { isInside } from "../project/paths.ts";
import { realPathOf } from "./real-path.ts";

export function mountPoints(): string[] {
  const unescape = (_: string, octal: string): string => String.fromCharCode(Number.parseInt(octal, 8));
  const lines = readFileSync("/proc/self/mountinfo", "utf8").trimEnd().split("\n");
  return lines.map((line) => (line.split(" ")[4] ?? "").replace(/\\([0-7]{3})/g, unescape));
}

/** An overlay cannot be made of such a folder. */
export function hasMountBelow(folder: string, mounts: string[]): boolean {
  return mounts.some((mount) => mount !== folder && isInside(folder, mount));
}

/** The socket files that programs listen on here, and those mounted from outside a container. */
export function socketFiles(mounts: string[]): string[] {
  const bound = readFileSync("/proc/net/unix", "utf8").match(/(?<=^(?:\S+ +){7})\/.*$/gm) ?? [];
  const named = new Set([...bound, ...mounts.filter((mount) => mount.endsWith(".sock"))]);
  return [...new Set([...named].flatMap(realPathOf))].filter((path) =>
    lstatSync(path, { throwIfNoEntry: false })?.isSocket(),
  );
}
