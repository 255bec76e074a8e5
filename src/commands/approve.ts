import type { Report } from "../../machines/schemas/report.ts";
import { DrivingCommand } from "./support/driving.ts";

export default class Approve extends DrivingCommand {
  static override summary = "Consent to the commands in a model's plan, and continue the run";
  static override description = "Consent also covers the task's later corrections, probes and delta plans.";
  static override examples = ["crucible approve"];

  async run(): Promise<Report> {
    await this.parse(Approve);
    return this.forging(() => ({ type: "approve" }));
  }
}
