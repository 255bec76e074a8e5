import type { Base, ForgeOptions } from "../../machines/forge/records.ts";

interface NewTask {
  task: string;
  options: ForgeOptions;
  /** A git ref, or a tree that was kept. */
  base?: string | Base;
}

export interface ForgeRequest extends NewTask {
  type: "forge";
  /** Makes it an autopilot. */
  maxAttempts?: number;
  /** Makes it a trial of this name. */
  trial?: string;
  /** The key of the phase to stop after. */
  through?: string;
}

/** Its task may be empty. */
export interface ProveRequest extends NewTask {
  type: "prove";
  /** For the push gate: what no proof covers since then is proved, and a refusal of it stands. */
  mark?: Base;
}

/** With `proof`, it is about the files as a turn left them, and says whether that turn is waiting. */
export type DispatchRequest = Action & { proof?: "awaited" | "background" };

type Action =
  | ForgeRequest
  | ProveRequest
  | { type: "resume"; options: ForgeOptions; through?: string }
  | { type: "remediate"; options: ForgeOptions }
  | { type: "approve" }
  /** Whatever the session's work needs now. `cannot` is why the agent cannot carry its plan out. */
  | { type: "next"; cannot?: string };
