import type { FrozenCopy } from "./frozen-copy.ts";

/** `overlay` and `bind` are bubblewrap with and without overlays, and `profile` is macOS's `sandbox-exec`. */
export type SandboxKind = "overlay" | "bind" | "profile" | "none";

/** What one sandbox lets a program do. Paths are free of links. */
export interface Confinement {
  liveRoot: string;
  copy: FrozenCopy;
  /** The copy that `$BASE` names. */
  base?: FrozenCopy | undefined;
  scratch: string;
  /** A new folder for the sandbox's own files. */
  own: string;
  /** Folders outside the project that its ignored links lead to. */
  linked: string[];
  /** Holds the program that is to run. It may be in the project, where the copy would hide it. */
  programFolder?: string;
  network: boolean;
}

/** How to start a program in a sandbox. */
export interface Launcher {
  /** Goes before the program's name. */
  prefix: string[];
  /** Where the sandbox shows `Confinement.programFolder`. */
  programFolder?: string | undefined;
  env: Record<string, string>;
}
