import type { Report } from "../../machines/schemas/report.ts";
import { DrivingCommand } from "./support/driving.ts";
import { attemptFlags, optionsFrom } from "./support/forge-flags.ts";

export default class Remediate extends DrivingCommand {
  static override summary = "Plan and carry out a fix for what was refused, then prove it all again";
  static override description =
    "Discovery is reused. A run that began with --plan reads that file again, and its differences are the delta.";
  static override examples = ["crucible remediate", "crucible remediate --exec 'git apply fix.patch'"];
  static override flags = attemptFlags;

  async run(): Promise<Report> {
    const { flags } = await this.parse(Remediate);
    return this.forging((project) => ({ type: "remediate", options: optionsFrom(project, flags) }));
  }
}
