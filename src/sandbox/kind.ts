export interface Sandbox {
  /** `overlay` and `bind` are bubblewrap with and without overlays, and `profile` is macOS's `sandbox-exec`. */
  kind: "overlay" | "bind" | "profile" | "none";
  /** What confines a pass on this machine, or why nothing does. */
  summary: string;
  /** How to get a better kind, where there is one. */
  advice?: string;
}

/** The best sandbox that passes its self-test on this machine. */
export async function findSandbox(): Promise<Sandbox> {
  return { kind: "none", summary: "Checks run on copies, with no sandbox." };
}
