import type { Report } from "../../machines/schemas/report.ts";
import { DrivingCommand } from "./support/driving.ts";
import { hookCall } from "./support/hook-call.ts";

export default class Approve extends DrivingCommand {
  static override summary = "Consent to a model's commands or accept failing tests, and continue the run";
  static override description =
    "Consent also covers the task's later corrections, probes and delta plans. Failures are accepted by name, on this machine.";
  static override examples = ["crucible approve"];

  async run(): Promise<Report> {
    await this.parse(Approve);
    return this.forging(() => ({ type: "approve", proof: hookCall()?.proof }));
  }
}
