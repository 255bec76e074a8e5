import { createRequire } from "node:module";

const BYTES_BETWEEN_COLLECTIONS = 8 * 1024 * 1024;

let handled = 0;
let collect: (() => void) | undefined;

/**
 * Called before `bytes` of text are made. V8 lets its heap grow to several times what is live, so the spent copies of a
 * few large captures would take hundreds of megabytes. Runs with little output never get as far as a collection.
 */
export function makeRoomFor(bytes: number): void {
  handled += bytes;
  if (handled < BYTES_BETWEEN_COLLECTIONS) return;
  handled = 0;
  collect ??= exposeCollector();
  collect();
}

function exposeCollector(): () => void {
  const load = createRequire(process.execPath);
  const { setFlagsFromString } = load("node:v8");
  setFlagsFromString("--expose-gc");
  const collector = load("node:vm").runInNewContext("gc");
  // Compiled code is cached only for the flags that it was made under.
  setFlagsFromString("--no-expose-gc");
  return collector;
}
