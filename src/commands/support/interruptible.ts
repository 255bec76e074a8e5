import { UserError } from "../../workspace/errors.ts";

const INTERRUPTS = ["SIGINT", "SIGTERM", "SIGHUP"] as const;

/** For work with no journal to halt in: Ctrl-C lets it stop its processes and tidy up. A second one ends us at once. */
export async function interruptible<T>(work: (signal: AbortSignal) => Promise<T>): Promise<T> {
  const interrupt = new AbortController();
  const onSignal = (): void => (interrupt.signal.aborted ? process.exit(1) : interrupt.abort());
  // Not `once`: the lock library ends the process on a signal as soon as it finds itself the only listener.
  for (const signal of INTERRUPTS) process.on(signal, onSignal);
  try {
    return await work(interrupt.signal);
  } catch (error) {
    throw interrupt.signal.aborted ? new UserError("Interrupted before the checks had finished.") : error;
  } finally {
    for (const signal of INTERRUPTS) process.off(signal, onSignal);
  }
}
