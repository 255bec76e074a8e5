import { relative, resolve } from "node:path";
import { Args, Flags, type Interfaces } from "@oclif/core";
import type { ForgeOptions } from "../../../machines/forge/records.ts";
import { backendSchema } from "../../../machines/schemas/roles.ts";
import type { ForgeRequest } from "../../app/requests.ts";
import { UserError } from "../../errors.ts";
import type { Project } from "../../project/project.ts";
import { valueFlag } from "./base.ts";

export const backendFlag = Flags.custom<string>({
  helpValue: "BACKEND",
  parse: async (input) => {
    const { error } = backendSchema.safeParse(input);
    if (error) throw new UserError(`${JSON.stringify(input)} is no backend: ${error.issues[0]?.message}`);
    return input;
  },
});

const dollarsFlag = Flags.custom<number>({
  parse: async (input) => {
    if (!/^\d*\.?\d+$/.test(input))
      throw new UserError(`expected an amount such as 2.50, got ${JSON.stringify(input)}`);
    return Number(input);
  },
});

export const taskArg = Args.string({ description: "What is to be done, in quotes" });

export const runIdFlag = valueFlag(
  "ID",
  "An earlier forge or prove, from `crucible status --all`, in place of the current one",
);

/** Flags that a later command may also change for a task. */
export const attemptFlags = {
  agent: backendFlag({
    description:
      "Who fills roles that the config does not name: claude, codex, gemini, agy (each with an optional :model), cmd:<shell line> or builtin",
  }),
  plan: valueFlag("FILE", "Use this plan in place of the planner, and consent to its commands"),
  exec: valueFlag("LINE", "Make the change with this shell line in place of the executor"),
  yes: Flags.boolean({ char: "y", description: "Consent to the commands that a model writes for this task" }),
  "budget-usd": dollarsFlag({
    description: "Start no agent call once the task has cost this much",
    helpValue: "AMOUNT",
  }),
};

export const taskFlags = {
  ...attemptFlags,
  base: valueFlag(
    "REF",
    "Prove work that is already done, as the change since this commit, or since HEAD left this branch",
  ),
  quick: Flags.boolean({ description: "Use only the planner, the executor and one auditor (partial assurance)" }),
};

export type TaskFlags = Partial<Interfaces.InferredFlags<typeof taskFlags>>;

/** Only what was given, so that it can be laid over a run's earlier options. */
export function optionsFrom(project: Project, flags: TaskFlags): ForgeOptions {
  const options: ForgeOptions = {
    agent: flags.agent,
    planFile: flags.plan === undefined ? undefined : relative(project.root, resolve(flags.plan)),
    exec: flags.exec,
    quick: flags.quick,
    consented: flags.yes || undefined,
    budgetUsd: flags["budget-usd"],
    workIsDone: flags.base !== undefined || undefined,
  };
  return Object.fromEntries(Object.entries(options).filter(([, value]) => value !== undefined));
}

export function newForge(project: Project, task: string | undefined, flags: TaskFlags): ForgeRequest {
  return { type: "forge", task: task ?? "", options: optionsFrom(project, flags), base: flags.base };
}
