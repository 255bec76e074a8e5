import { statSync, utimesSync } from "node:fs";
import { unlessThrows } from "../errors.ts";

/** Milliseconds since `path` showed life. If the clock has gone back past that moment, it counts from now on. */
export function ageOf(path: string): number {
  const age = Date.now() - (statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? Date.now());
  if (age < 0) touch(path);
  return Math.max(0, age);
}

export function touch(path: string): void {
  // It may have been released, or a check cleaned its folder away. No run loses anything by that.
  unlessThrows(() => utimesSync(path, new Date(), new Date()));
}
