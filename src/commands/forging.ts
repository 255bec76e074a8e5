import { Args, Flags } from "@oclif/core";
import { DEFAULT_MAX_ATTEMPTS } from "../../machines/autopilot.ts";
import { drivingCommand, forging } from "./support/driving.ts";
import { attemptFlags, newForge, optionsFrom, taskArg, taskFlags } from "./support/forge-flags.ts";

export const forgeCommand = drivingCommand({
  summary: "Plan a task, carry it out, and prove that it is done",
  description:
    "Exits 0 when the run is COMPLETE, 2 when it is REFUSED, 3 when it is HALTED and can be resumed, and 1 on bad input.",
  examples: [
    'crucible forge "Add a /healthz endpoint that reports ok"',
    'crucible forge "Fix the date parser" --base main',
    "crucible forge \"Rename the flag\" --plan plan.md --exec 'git apply rename.patch'",
  ],
  args: { task: taskArg },
  flags: taskFlags,
  run: ({ args, flags }) => forging((project) => newForge(project, args.task, flags)),
});

export const autopilotCommand = drivingCommand({
  summary: "Forge a task, and remediate each refusal until it is complete",
  description: "Stops at the limit, or early when an attempt changes neither the code nor the plan.",
  examples: [
    'crucible autopilot "Add rate limiting to /login"',
    'crucible autopilot "Port the parser to streams" --max-attempts 5 --budget-usd 10',
  ],
  args: { task: taskArg },
  flags: {
    ...taskFlags,
    "max-attempts": Flags.integer({
      description: "The most attempts to make",
      helpValue: "N",
      default: DEFAULT_MAX_ATTEMPTS,
      min: 1,
      max: 100,
    }),
  },
  run: ({ args, flags }) =>
    forging((project) => ({ ...newForge(project, args.task, flags), maxAttempts: flags["max-attempts"] })),
});

export const trialCommand = drivingCommand({
  summary: "Forge a task as a named, numbered trial",
  description:
    "Besides the run's own evidence, robust-trials/trial-NN/ gets its plan, its execution log and how it was invoked.",
  examples: ['crucible trial streaming "Port the parser to streams"'],
  args: {
    name: Args.string({ description: "What to call the trial" }),
    task: taskArg,
  },
  flags: taskFlags,
  run: ({ args, flags }) => forging((project) => ({ ...newForge(project, args.task, flags), trial: args.name ?? "" })),
});

export const remediateCommand = drivingCommand({
  summary: "Plan and carry out a fix for what was refused, then prove it all again",
  description:
    "Discovery is reused. A run that began with --plan reads that file again, and its differences are the delta.",
  examples: ["crucible remediate", "crucible remediate --exec 'git apply fix.patch'"],
  flags: attemptFlags,
  run: ({ flags }) => forging((project) => ({ type: "remediate", options: optionsFrom(project, flags) })),
});
