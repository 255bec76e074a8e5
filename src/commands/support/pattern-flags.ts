import { Args, Flags } from "@oclif/core";
import { verifierSchema } from "../../../machines/schemas/config.ts";
import { MAX_TASK_BYTES } from "../../workflows/task/task-text.ts";
import { UserError } from "../../errors.ts";
import { backendFlag } from "./forge-flags.ts";

export const verifierFlag = Flags.custom<string>({
  helpValue: "BACKEND",
  multipleNonGreedy: true,
  parse: async (input) => {
    if (verifierSchema.safeParse(input).success) return input;
    throw new UserError(
      `${JSON.stringify(input)} is no verifier: expected auto, both, claude, codex, gemini or agy (each with an optional :model), or cmd:<shell line>`,
    );
  },
});

export const checkFlags = {
  agent: backendFlag({ description: "Who fills the roles that no other flag names; by default, agents.default" }),
  finder: backendFlag({ description: "Who looks for defects" }),
  verifier: verifierFlag({
    description: "Who tries to refute each finding: a backend, both (codex and Google's) or auto. May be repeated",
    multiple: true,
  }),
  sarif: Flags.string({ description: "Also write the findings to this file as SARIF", helpValue: "FILE" }),
};

export const targetFlags = {
  staged: Flags.boolean({ description: "Examine what is staged, as it is in the index" }),
  base: Flags.string({ description: "Examine the change since HEAD left this git ref", helpValue: "REF" }),
  ...checkFlags,
};

export const pathArgs = {
  paths: Args.string({
    description: "Files or folders to examine whole; with --staged or --base, the part of the change to examine",
    ignoreStdin: true,
    multiple: true,
  }),
};

export function requireTask(task: string | undefined, [example]: string[]): string {
  if (!task?.trim()) throw new UserError(`There is no task. Give it in quotes: ${example}`);
  if (Buffer.byteLength(task) <= MAX_TASK_BYTES) return task;
  throw new UserError("The task is over the limit of 100 KB. Put the details in a file and name it in the task.");
}
