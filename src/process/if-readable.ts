import { accessSync, type PathLike, readFileSync, realpathSync } from "node:fs";
import { hasCode, unlessThrows } from "../errors.ts";

/** The codes of a path that is missing, has just gone, or is out of this user's reach. */
export const UNREADABLE = ["ENOENT", "ENOTDIR", "EACCES", "EPERM", "ELOOP"];

export function ifReadable<T>(read: () => T, codes = UNREADABLE): T | undefined {
  try {
    return read();
  } catch (error) {
    if (hasCode(error, ...codes)) return undefined;
    throw error;
  }
}

/** For where a path that is there, and cannot be read, must not pass for a missing one. */
export function ifPresent<T>(read: () => T): T | undefined {
  return ifReadable(read, ["ENOENT", "ENOTDIR"]);
}

export function mayAccess(path: PathLike, mode: number): boolean {
  return unlessThrows(() => accessSync(path, mode) === undefined) === true;
}

/** Nothing, for a path that is missing or out of this user's reach. */
export function realPathOf(path: string | undefined): string[] {
  return path?.startsWith("/") ? (unlessThrows(() => [realpathSync.native(path)]) ?? []) : [];
}

/** Empty for a file that cannot be read. */
export function textOrEmpty(path: string): string {
  return unlessThrows(() => readFileSync(path, "utf8")) ?? "";
}
