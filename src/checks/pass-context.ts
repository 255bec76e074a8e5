import { realpathSync } from "node:fs";
import { resolve } from "node:path";
import type { Contract } from "../../machines/schemas/plan.ts";
import { isInside } from "../project/paths.ts";

export interface PassOptions {
  contract: Contract;
  root: string;
  /** An empty folder to be `$SCRATCH`, which the caller removes. */
  scratch: string;
  /** The folder to be `$BASE`. */
  base?: string | undefined;
  /** Added to the user's environment. */
  env?: Record<string, string>;
  /** For `prepare`, for each service to become ready, and for each check without a `timeout` of its own. */
  timeoutSeconds: number;
  /** Has test runners name each test, and reads what they report. */
  readsTests?: boolean | undefined;
  /** Reads only what they report unasked. */
  withoutHooks?: boolean | undefined;
  /** `prepare` is the config's, so no plan or code can mend its lack of a program. */
  haltsForPrepare?: boolean | undefined;
  signal?: AbortSignal | undefined;
  /** Stores one file of evidence and returns its project-relative path. */
  store: (name: string, content: string | Uint8Array) => Promise<string>;
  /** Takes the whole of an output that its capture holds only parts of. */
  keepOutput?: ((name: string, text: string) => void) | undefined;
}

interface RunningService {
  name: string;
  /** How the service ended, if it has. */
  death(): Promise<string | undefined>;
  /** Stops the service and gives its capture. */
  stop(): Promise<string>;
}

/** What the steps of one pass share. Its `root` and `scratch` are real paths, free of links. */
export interface PassContext extends PassOptions {
  ports: Map<string, number>;
  /** `SCRATCH`, `BASE`, each `PORT_<NAME>` and each of `needs`. */
  variables: Record<string, string>;
  /** What a shell line gets on top of the user's environment: `variables`, and those of the copy. */
  env: Record<string, string>;
  /** The names of the files that the pass stores, in lower case. */
  usedNames: Set<string>;
  services: RunningService[];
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
