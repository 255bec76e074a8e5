import type { Report } from "../../machines/schemas/report.ts";
import { DrivingCommand } from "./support/driving.ts";
import { taskArg, taskFlags, taskFrom } from "./support/forge-flags.ts";

export default class Forge extends DrivingCommand {
  static override summary = "Plan a task, carry it out, and prove that it is done";
  static override description =
    "Exits 0 when the run is COMPLETE, 2 when it is REFUSED, 3 when it is HALTED and can be resumed, and 1 on bad input.";
  static override examples = [
    'crucible forge "Add a /healthz endpoint that reports ok"',
    'crucible forge "Fix the date parser" --base main',
    "crucible forge \"Rename the flag\" --plan plan.md --exec 'git apply rename.patch'",
  ];
  static override args = { task: taskArg };
  static override flags = taskFlags;

  async run(): Promise<Report> {
    const { args, flags } = await this.parse(Forge);
    return this.forging((project) => ({ type: "forge", ...taskFrom(project, args.task, flags) }));
  }
}
