import { Args } from "@oclif/core";
import type { Report } from "../../machines/schemas/report.ts";
import { DrivingCommand } from "./support/driving.ts";
import { taskArg, taskFlags, taskFrom } from "./support/forge-flags.ts";

export default class Trial extends DrivingCommand {
  static override summary = "Forge a task as a named, numbered trial";
  static override description =
    "Besides the run's own evidence, robust-trials/trial-NN/ gets its plan, its execution log and how it was invoked.";
  static override examples = ['crucible trial streaming "Port the parser to streams"'];
  static override args = {
    name: Args.string({ description: "What to call the trial", ignoreStdin: true }),
    task: taskArg,
  };
  static override flags = taskFlags;

  async run(): Promise<Report> {
    const { args, flags } = await this.parse(Trial);
    return this.forging((project) => ({
      type: "forge",
      ...taskFrom(project, args.task, flags),
      trial: args.name ?? "",
    }));
  }
}
