import { Flags } from "@oclif/core";
import type { Report } from "../../machines/schemas/report.ts";
import { DEFAULT_MAX_ATTEMPTS } from "../../machines/autopilot.ts";
import { DrivingCommand } from "./support/driving.ts";
import { taskArg, taskFlags, taskFrom } from "./support/forge-flags.ts";

export default class Autopilot extends DrivingCommand {
  static override summary = "Forge a task, and remediate each refusal until it is complete";
  static override description = "Stops at the limit, or early when an attempt changes neither the code nor the plan.";
  static override examples = [
    'crucible autopilot "Add rate limiting to /login"',
    'crucible autopilot "Port the parser to streams" --max-attempts 5 --budget-usd 10',
  ];
  static override args = { task: taskArg };
  static override flags = {
    ...taskFlags,
    "max-attempts": Flags.integer({
      description: "The most attempts to make",
      helpValue: "N",
      default: DEFAULT_MAX_ATTEMPTS,
      min: 1,
      max: 100,
    }),
  };

  async run(): Promise<Report> {
    const { args, flags } = await this.parse(Autopilot);
    const maxAttempts = flags["max-attempts"];
    return this.forging((project) => ({ type: "forge", ...taskFrom(project, args.task, flags), maxAttempts }));
  }
}
