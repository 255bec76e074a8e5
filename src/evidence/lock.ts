/** The least that the library allows. A lock that a killed process left is taken over after this long. */
const STALE_MS = 2000;

/** Runs a short, synchronous change to `path` with every other process kept out. */
export async function withLock<T>(path: string, change: () => T): Promise<T> {
  const { lock } = (await import("proper-lockfile")).default;
  const release = await lock(path, {
    realpath: false,
    stale: STALE_MS,
    retries: { retries: 600, minTimeout: 5, maxTimeout: 50, randomize: true },
    // The change has finished by the time the library could notice.
    onCompromised: () => undefined,
  });
  try {
    return change();
  } finally {
    await release();
  }
}
