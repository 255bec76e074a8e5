import { UserError } from "../../errors.ts";
import { INTERRUPTS } from "../../process/signals.ts";

/** Ctrl-C aborts `work`, which can then stop its processes and tidy up. A second one ends this process at once. */
export async function untilInterrupted<T>(work: (interrupt: AbortController) => Promise<T>): Promise<T> {
  const interrupt = new AbortController();
  const onSignal = (): void => interrupt.abort();
  for (const signal of INTERRUPTS) process.once(signal, onSignal);
  try {
    return await work(interrupt);
  } finally {
    for (const signal of INTERRUPTS) process.off(signal, onSignal);
  }
}

/** For work with no journal to halt in. */
export function interruptible<T>(work: (signal: AbortSignal) => Promise<T>): Promise<T> {
  return untilInterrupted(({ signal }) =>
    work(signal).catch((error: unknown) => {
      throw signal.aborted ? new UserError("Interrupted before the checks had finished.") : error;
    }),
  );
}
