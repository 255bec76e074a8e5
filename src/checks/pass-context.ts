import { realpathSync } from "node:fs";
import { resolve } from "node:path";
import { isInside } from "../project/paths.ts";
import type { PassOptions } from "./pass-options.ts";

/** What the steps of one pass share. */
export interface PassContext extends Pick<PassOptions, "store" | "keepOutput" | "readsTests" | "haltsForPrepare"> {
  /** Both are real paths, free of links. */
  root: string;
  scratch: string;
  ports: Map<string, number>;
  /** `SCRATCH`, `BASE`, each `PORT_<NAME>` and each of `needs`. */
  variables: Record<string, string>;
  /** What a shell line gets on top of the user's environment: `variables`, and those of the copy. */
  env: Record<string, string>;
  /** The line that ran first, and may have installed programs. */
  prepare: string;
  /** The names of the files that the pass stores, in lower case. */
  usedNames: Set<string>;
  secrets: string[];
  timeoutSeconds: number;
  signal: AbortSignal | undefined;
}

export const SCRATCH_PREFIX = /^\$(?:SCRATCH|\{SCRATCH\})(?:\/+|$)/;

/** Fills in the pass's own variables where no shell would. Any other `$` stays as it is. */
export function expand(text: string, { variables }: PassContext): string {
  return text.replace(/\$(?:(\w+)|\{(\w+)\})/g, (written, bare?: string, braced?: string) => {
    const name = bare ?? braced ?? "";
    return Object.hasOwn(variables, name) ? String(variables[name]) : written;
  });
}

/** The absolute form of a plan's path, which starts at the project root or at `$SCRATCH`. */
export function locate(path: string, { root, scratch }: Pick<PassContext, "root" | "scratch">): string {
  return resolve(SCRATCH_PREFIX.test(path) ? scratch : root, path.replace(SCRATCH_PREFIX, ""));
}

/** Whether an existing path, once its links are followed, is in neither the project nor `$SCRATCH`. */
export function leadsOutside(path: string, { root, scratch }: PassContext): boolean {
  const real = realpathSync(path);
  return !isInside(root, real) && !isInside(scratch, real);
}
