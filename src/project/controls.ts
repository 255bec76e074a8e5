import { readFileSync } from "node:fs";
import { join } from "node:path";
import type { Controls } from "../../machines/forge/records.ts";
import { unlessThrows } from "../errors.ts";
import { sha256 } from "../hash.ts";
import { CONFIG_PATH } from "../git/checkout.ts";
import { ifPresent } from "../process/if-readable.ts";

export const ACTIVE_SENTINEL = ".crucible/active";
export const KILL_SWITCH = ".crucible/disabled";
export const ABSENT = "absent";

/** The state of the files that steer Crucible itself. */
export function readControls(root: string): Controls {
  return Object.fromEntries(
    [CONFIG_PATH, ACTIVE_SENTINEL, KILL_SWITCH].map((path) => [path, stateOf(join(root, path))]),
  );
}

export function stateOfConfig({ root }: { root: string }): string {
  return stateOf(join(root, CONFIG_PATH));
}

/** Those of `expected` that no longer hold. */
export function brokenControls(root: string, expected: Controls): Controls {
  return Object.fromEntries(Object.entries(expected).filter(([path, state]) => stateOf(join(root, path)) !== state));
}

function stateOf(file: string): string {
  const read = (): string => ifPresent(() => sha256(readFileSync(file))) ?? ABSENT;
  return unlessThrows(read) ?? "unreadable";
}
