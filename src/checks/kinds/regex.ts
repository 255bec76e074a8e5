import { once } from "node:events";
import { createContext, runInContext } from "node:vm";
import { Worker } from "node:worker_threads";
import { unlessThrows } from "../../errors.ts";

const QUICK_MS = 100;
const SEARCH_IN_WORKER = `
  const { parentPort, workerData } = require("node:worker_threads");
  parentPort.postMessage(workerData.pattern.test(workerData.text));`;

let searchScope: Record<string, unknown> | undefined;

/** Where the pattern first matches, or -1. It searches on this thread, and gives `undefined` unless that is quick. */
export function searchQuickly(pattern: RegExp, text: string): number | undefined {
  const scope = Object.assign((searchScope ??= createContext()), { pattern, text });
  const found = unlessThrows((): number => runInContext("text.search(pattern)", scope, { timeout: QUICK_MS }));
  scope.text = "";
  return found;
}

/** Gives `undefined` when the search outlasts `timeoutMs` or its stack. A slow search leaves this thread free for Ctrl-C. */
export async function testWithin(
  pattern: RegExp,
  text: string,
  { timeoutMs, signal }: { timeoutMs: number; signal?: AbortSignal | undefined },
): Promise<boolean | undefined> {
  const quick = searchQuickly(pattern, text);
  if (quick !== undefined) return quick >= 0;
  const worker = new Worker(SEARCH_IN_WORKER, { eval: true, execArgv: [], workerData: { pattern, text } });
  const deadline = setTimeout(() => worker.emit("error", new Error("deadline")), timeoutMs);
  try {
    const [found] = await once(worker, "message", { signal });
    return found === true;
  } catch {
    signal?.throwIfAborted();
    return undefined;
  } finally {
    clearTimeout(deadline);
    await worker.terminate();
  }
}
