import { createContext, runInContext } from "node:vm";
import { unlessThrows } from "../../errors.ts";
import { LONGEST_TIMER_MS } from "../../process/processes.ts";

const QUICK_MS = 100;

let searchScope: Record<string, unknown> | undefined;

/** Where the pattern first matches, or -1. Gives `undefined` when the search outlasts `timeoutMs` or its stack. */
export function searchWithin(pattern: RegExp, text: string, timeoutMs = QUICK_MS): number | undefined {
  const scope = Object.assign((searchScope ??= createContext()), { pattern, text });
  const timeout = Math.min(Math.ceil(timeoutMs), LONGEST_TIMER_MS);
  const found = unlessThrows((): number => runInContext("text.search(pattern)", scope, { timeout }));
  scope.text = "";
  return found;
}
