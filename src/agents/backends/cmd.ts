import type { Backend } from "./backend.ts";
import { describeExit } from "./output.ts";
import { wholeBrief } from "./reply-format.ts";

/** Any other agent: a shell line with the brief on stdin and the reply on stdout. */
export const cmd: Backend = {
  maxInputBytes: 10_000_000,
  howToInstall: "Install what the shell line runs, or correct the line.",
  howToSignIn: "Sign in to the program that the shell line runs.",
  prepare: async (job) => ({ args: ["-c", job.argument], input: wholeBrief(job) }),
  read: (output) => (output.exitCode === 0 ? { text: output.stdout } : { error: describeExit(output) }),
};
