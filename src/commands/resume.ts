import type { Report } from "../../machines/schemas/report.ts";
import { resume } from "../engine/forge/continuation.ts";
import { DrivingCommand } from "./support/driving.ts";
import { attemptFlags, optionsFrom } from "./support/forge-flags.ts";

export default class Resume extends DrivingCommand {
  static override summary = "Continue an unfinished run, or prove the code again as it is now";
  static override description =
    "No finished agent call is repeated. After a refusal or a later edit, a new attempt runs the frozen criteria and both panels on the present code.";
  static override examples = ["crucible resume", "crucible resume --budget-usd 10", "crucible resume --agent codex"];
  static override flags = attemptFlags;

  async run(): Promise<Report> {
    const { flags } = await this.parse(Resume);
    return this.forging((project, host) => resume(project, optionsFrom(project, flags), host));
  }
}
