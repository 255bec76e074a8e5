// What the kernel says of this machine's mounts and sockets.
import { lstatSync, readFileSync } from "node:fs";
import { isInside } from "../project/paths.ts";
import { realPathOf } from "../process/if-readable.ts";

export function mountPoints(): string[] {
  return mountTable().map(({ point }) => point);
}

/** `root` is the part of a file system that is mounted. */
function mountTable(): { root: string; point: string }[] {
  const unescape = (_: string, octal: string): string => String.fromCharCode(Number.parseInt(octal, 8));
  const lines = readFileSync("/proc/self/mountinfo", "utf8").trimEnd().split("\n");
  return lines.map((line) => {
    const [root = "", point = ""] = line.split(" ").slice(3);
    return { root, point: point.replace(/\\([0-7]{3})/g, unescape) };
  });
}

/** An overlay cannot be made of such a folder. */
export function hasMountBelow(folder: string, mounts: string[]): boolean {
  return mounts.some((mount) => mount !== folder && isInside(folder, mount));
}

/** The socket files that programs listen on here, and those mounted from outside a container. */
export function socketFiles(): string[] {
  const bound = readFileSync("/proc/net/unix", "utf8").match(/(?<=^(?:\S+ +){7})\/.*$/gm) ?? [];
  // A whole file system is never a socket, and one on a lost server would hang whoever looks at it.
  const mounted = mountTable().flatMap(({ root, point }) => (root === "/" ? [] : [point]));
  const named = new Set([...bound, ...mounted]);
  return [...new Set([...named].flatMap(realPathOf))].filter((path) =>
    lstatSync(path, { throwIfNoEntry: false })?.isSocket(),
  );
}
