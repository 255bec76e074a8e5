import type { CheckResult } from "../../../machines/schemas/results.ts";
import type { PassResults } from "../pass.ts";
import type { PassOptions } from "../pass-context.ts";

/** The options that are data. The engine's callbacks are reached by messages. */
type PassData = Omit<PassOptions, "signal" | "store" | "keepOutput" | "onResult">;

export interface WorkerStart {
  options: PassData;
  /** The whole environment of the checks. */
  env: NodeJS.ProcessEnv;
  secrets: string[];
  /** Folders of an overlay's lower layer that a tool will rename. */
  renamed: string[];
}

export type ToWorker = ({ type: "start" } & WorkerStart) | { type: "stored"; path: string } | { type: "abort" };

export type FromWorker =
  | { type: "ready" }
  | { type: "store"; name: string; content: string | Uint8Array }
  | { type: "keepOutput"; name: string; text: string }
  | { type: "result"; result: CheckResult }
  | { type: "done"; pass: PassResults; isDiskFull: boolean }
  | { type: "failed"; message: string; blame: "surroundings" | "user" | "engine" };
