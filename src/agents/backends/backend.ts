import type * as z from "zod";
import type { Call } from "../../../machines/schemas/results.ts";
import type { ProcessResult } from "../../process/processes.ts";

export interface AgentRequest<Reply> {
  role: string;
  /** `claude`, `codex`, `gemini` or `agy`, each with an optional `:model`, or `cmd:<line>`. Never `builtin`. */
  backend: string;
  /** The role's standing instructions: the system prompt, where the program has one. */
  prompt: string;
  /** This call's material. */
  brief: string;
  schema: z.ZodType<Reply>;
  access: "read" | "edit";
  cwd: string;
  /** Where `cwd` is a copy: the project, into which its links lead. `hidden` is then about the project. */
  projectRoot?: string;
  /** `cwd` is a copy that no link leads out of, and the agent may read nothing else. */
  isConfined?: boolean;
  timeoutSeconds: number;
  signal?: AbortSignal;
  /** Project-relative globs that the agent may neither read nor write, enforced where the program can. */
  hidden?: string[];
  /** Further permission rules for a claude executor. */
  extraTools?: string[];
}

export interface BackendRequest extends AgentRequest<unknown> {
  /** What follows the colon in the backend's name: a model, or the shell line. Empty when there is none. */
  argument: string;
  /** A private folder outside the project, removed after the call. */
  scratch: string;
  /** Writes a file there, and gives its path. */
  write(name: string, text: string): string;
}

export interface Invocation {
  args: string[];
  input: string;
  /** Added to our own environment; `undefined` removes a variable. */
  env?: Record<string, string | undefined>;
}

export type ProgramOutput = Pick<ProcessResult, "exitCode" | "stdout" | "stderr">;

export type CallUsage = Pick<Call, "inputTokens" | "outputTokens" | "costUsd">;

/** What a program's output amounts to: the agent's last words, or the program's account of what went wrong. */
export type ProgramReply = { usage?: CallUsage } & ({ text: string } | { error: string });

/** All that differs between agent programs. Deadlines, failures and replies are handled once, in callAgent. */
export interface Backend {
  /** The most that the program passes on whole. */
  maxInputBytes: number;
  howToInstall: string;
  howToSignIn: string;
  /** For a program with no dependable read-only mode: it works in a copy of the project. */
  needsCopy?: true;
  /** The backend that takes the call, if it is installed, when this one cannot sign in. */
  successor?: string;
  prepare(job: BackendRequest): Invocation | Promise<Invocation>;
  read(output: ProgramOutput): ProgramReply;
}
