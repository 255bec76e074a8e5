import { realpathSync } from "node:fs";

/** Nothing, for a path that is missing or out of this user's reach. */
export function realPathOf(path: string | undefined): string[] {
  try {
    return path?.startsWith("/") ? [realpathSync.native(path)] : [];
  } catch {
    return [];
  }
}
